from corefsum.errors import exit_on_mistakes
from tools.bench.comparison import main

exit_on_mistakes(main)
