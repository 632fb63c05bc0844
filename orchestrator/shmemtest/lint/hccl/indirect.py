"""Names outside HCCL that cannot be used without it."""

import re

from shmemtest.lint.hccl import advice
from shmemtest.lint.source import Hit, Source

# The operators under mc2/ in CANN's ops-transformer that take an HCCL group. MoeUpdateExpert, which
# is also there, does not communicate.
_ACLNN = (
    r"aclnn(?:Inner)?(?:"
    r"AllGather(?:Quant)?Matmul|AlltoAll(?:Quant)?Matmul|AlltoAllAllGatherBatchMatMul"
    r"|AlltoAllv(?:Quant)?GroupedMatMul|(?:Quant)?GroupedMatMulAlltoAllv|GroupedMatMulAllReduce"
    r"|BatchMatMulReduceScatterAlltoAll|(?:Quant)?MatmulAlltoAll|MatmulReduceScatter"
    r"|(?:Inplace)?(?:(?:Weight)?Quant)?MatmulAllReduce(?:AddRmsNorm)?|Quant(?:AllReduce|ReduceScatter)"
    r"|MoeDistribute(?:(?:Dispatch|Combine)(?:Setup|Teardown)?|CombineAddRmsNorm|BufferReset)"
    r"|DistributeBarrier|ElasticReceivable(?:Test|InfoCollect)|AttentionToFFN|FFNToAttention"
    r")(?:V\d+)?(?:GetWorkspaceSize)?"
)
# The functions of torch_npu's op-plugin that take the name of an HCCL communicator.
_TORCH_NPU = (
    r"npu_(?:mm_all_reduce_base|mm_reduce_scatter_base|quant_mm_reduce_scatter"
    r"|all_gather_(?:base|quant)_mm|alltoallv_(?:quant_)?gmm|(?:quant_)?gmm_alltoallv"
    r"|(?:quant_)?matmul_all_to_all|all_to_all_(?:quant_)?matmul|attention_to_ffn|ffn_to_attention"
    r"|moe_distribute_(?:(?:dispatch|combine)(?:_v\d+|_setup|_teardown)?|combine_add_rms_norm))"
    r"|_npu_distribute_barrier"
)
INDIRECT = re.compile(
    rf"(?:(?P<fused>{_ACLNN}|{_TORCH_NPU})|ProcessGroupHCCL|get_hccl_comm_name|getHcclCommName"
    r"|HcclGroup(?<=[.>]HcclGroup)(?=\s*\())\b"
)
# One of these is in every such name. Looking for them first is several times quicker.
MARKS = ("aclnn", "npu_", "HCCL", "hccl", "Hccl")


def indirect_hit(source: Source, offset: int, match: re.Match[str]) -> Hit:
    if match["fused"]:
        message = f"{match[0]} is a fused operator that communicates through HCCL"
        return Hit(source, offset, "hccl-indirect", message, f"write a kernel: {advice.GENERAL}")
    message = f"{match[0]} needs an HCCL communicator"
    return Hit(source, offset, "hccl-indirect", message, advice.INITIALISE)
