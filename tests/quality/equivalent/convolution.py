EQUIVALENT = {
    "convolution-stops": {
        "if room < 0:  ->  if room < -1:": (
            "With a room of -1, the formula gives -1 // stride + 1, which is 0 for every stride."
        ),
    },
}
