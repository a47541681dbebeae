"""From what the user has to the source that was meant, or else to an error that names the cause.

    files, folders, archives, mails -> containers.py, mail.py -> Documents
    which of them, in which order   -> series.py
    each one's text                 -> diff.py -> FileDiffs
    applied to the base (tree.py)   -> apply.py, placement.py -> a Change

With no patch, uncommitted.py makes the Change.  Source text is bytes throughout, as it has no one encoding.
Nothing here builds anything, or writes into the user's tree or repository.
"""
