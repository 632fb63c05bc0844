"""Static checks: the HCCL ban and the synchronisation checklist. Needs no compiler."""
