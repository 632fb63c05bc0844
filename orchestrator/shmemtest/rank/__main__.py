from shmemtest.core.startup import collect_garbage_rarely

collect_garbage_rarely()

from shmemtest.rank.serve import main  # noqa: E402

main()
