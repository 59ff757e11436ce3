from corefsum.cli import main

main()
