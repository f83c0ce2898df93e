// Layer, group and batch normalisation. An array is seen as (outer, sets, inner), and a block
// standardises one set. The weight of the element at `at` is that of channel at / pixels % channels.

// Shares out this block's set among its threads.
#define IN_SET(at)                                                                            \
    for (count_t k = threadIdx.x, at;                                                         \
         at = (k / inner * gridDim.x + blockIdx.x) * inner + k % inner, k < outer * inner;    \
         k += blockDim.x)

KERNEL normalize(
    const real* x, const real* weight, const real* bias, real* y, real* normal, real* inverse_stds,
    count_t outer, count_t inner, count_t channels, count_t pixels, real eps,
    count_t tracks, real* running_mean, real* running_var, real momentum
) {
    real n = outer * inner, total = 0, squares = 0;
    IN_SET(at) total += x[at];
    real mean = across_block(total) / n;
    IN_SET(at) squares += (x[at] - mean) * (x[at] - mean);
    real variance = across_block(squares) / n;
    real inverse_std = 1 / sqrt(variance + eps);
    IN_SET(at) {
        count_t channel = at / pixels % channels;
        normal[at] = (x[at] - mean) * inverse_std;
        y[at] = normal[at] * weight[channel] + bias[channel];
    }
    if (threadIdx.x > 0) return;
    inverse_stds[blockIdx.x] = inverse_std;
    if (tracks) {
        running_mean[blockIdx.x] += momentum * (mean - running_mean[blockIdx.x]);
        running_var[blockIdx.x] += momentum * (variance * n / (n - 1) - running_var[blockIdx.x]);
    }
}

KERNEL input_gradient(
    const real* grad, const real* weight, const real* normal, const real* inverse_stds, real* out,
    count_t outer, count_t inner, count_t channels, count_t pixels
) {
    real n = outer * inner, total = 0, product = 0;
    IN_SET(at) {
        out[at] = grad[at] * weight[at / pixels % channels];
        total += out[at];
        product += out[at] * normal[at];
    }
    real by_mean = across_block(total) / n;
    real by_variance = across_block(product) / n;
    IN_SET(at) out[at] = (out[at] - by_mean - normal[at] * by_variance) * inverse_stds[blockIdx.x];
}

// Here the sets are the channels.
KERNEL weight_gradients(
    const real* grad, const real* normal, real* grad_weight, real* grad_bias,
    count_t outer, count_t inner
) {
    real total = 0, product = 0;
    IN_SET(at) {
        total += grad[at];
        product += grad[at] * normal[at];
    }
    total = across_block(total);
    product = across_block(product);
    if (threadIdx.x > 0) return;
    grad_weight[blockIdx.x] = product;
    grad_bias[blockIdx.x] = total;
}
