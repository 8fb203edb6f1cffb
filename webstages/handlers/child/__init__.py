"""Running a file's reader in a child process, where a crash or a runaway cannot hurt the host.

`children` starts one process for each task, and `child_main` is the program that runs in it.
"""
