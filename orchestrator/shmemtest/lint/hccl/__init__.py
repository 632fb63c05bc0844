"""The rules that ban HCCL."""
