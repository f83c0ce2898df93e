// Number `position` of the SplitMix64 stream that starts at `seed`.
__device__ inline unsigned long long random_bits(count_t seed, count_t position) {
    unsigned long long z = seed + (position + 1) * 0x9E3779B97F4A7C15ull;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
    return z ^ (z >> 31);
}

// It takes only the bits that `real` can hold, since rounding could give exactly 1.
__device__ inline real below_one(unsigned long long bits) {
    int digits = sizeof(real) == 4 ? 24 : 53;
    return (real)(bits >> (64 - digits)) / (real)(1ull << digits);
}

KERNEL uniform_noise(count_t n, real* out, count_t seed) {
    ELEMENT(i, n);
    out[i] = below_one(random_bits(seed, i));
}

// The Box-Muller transform.
KERNEL normal_noise(count_t n, real* out, count_t seed) {
    ELEMENT(i, n);
    real radius = sqrt(-2 * log(1 - below_one(random_bits(seed, 2 * i))));
    out[i] = radius * cos((real)6.283185307179586 * below_one(random_bits(seed, 2 * i + 1)));
}
