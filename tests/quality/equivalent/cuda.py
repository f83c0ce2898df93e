EQUIVALENT = {
    "cuda-sum": {
        "__shared__ real partial[256];  ->  __shared__ real partial[257];": (
            "The extra place is never used."
        ),
        "if (t == 0) {  ->  if (t == 1) {": (
            "After the last barrier, any one thread may add the block's sum."
        ),
    },
}
