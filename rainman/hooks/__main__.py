from rainman_hooks.main import main

main()
