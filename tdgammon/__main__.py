from tdgammon.cli.main import main

main()
