from ungrasp.cli import main

main()
