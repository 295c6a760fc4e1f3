from rainman.cli import main

main()
