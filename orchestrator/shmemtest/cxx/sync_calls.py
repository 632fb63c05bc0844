"""The calls of Ascend C and SHMEM that order pipes, cores or ranks."""

import re

SYNC_CALL = re.compile(
    r"(?:CrossCore)?(?:Set|Wait)Flag|PipeBarrier|DataSyncBarrier|LocalMemBar|SyncAll|IBSet|IBWait"
    r"|NotifyNextBlock|WaitPreBlock|EnQue|DeQue|DataCacheCleanAndInvalid"
    r"|(?:set|wait)_(?:flag|intra_block)|wait_flag_dev|ffts_cross_core_sync|pipe_barrier|dsb|dcci"
    r"|get_buf|rls_buf|asc_(?:sync|lock|unlock)\w*"
    r"|(?:acl)?shmem[xi]?_(?:\w+_)?(?:barrier|sync|quiet|fence|signal|wait|test)(?:_\w+)?"
)
