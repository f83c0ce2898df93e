EQUIVALENT = {
    "data-tensor-dataset": {
        "return len(self.tensors[0])  ->  return len(self.tensors[-1])": (
            "`__init__` has made sure that all the tensors are equally long."
        ),
    },
    "data-random-sampler": {
        "while len(order) < self.num_samples:  ->  while len(order) <= self.num_samples:": (
            "The one extra permutation is cut off, so the indices have the same distribution."
        ),
    },
    "data-collate": {
        "first = batch[0]  ->  first = batch[-1]": (
            "All samples are of one kind and structure, so any of them picks the same branch."
        ),
    },
}
