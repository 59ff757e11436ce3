from corefsum.bench.comparison import main
from corefsum.messages import exit_on_mistakes

exit_on_mistakes(main)
