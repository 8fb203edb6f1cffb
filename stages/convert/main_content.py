def keep_main_content(tree, reader):
    return 0
