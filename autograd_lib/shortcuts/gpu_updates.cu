// One optimizer's whole update of one parameter. `sign` is -1 to maximize, and otherwise 1.

__device__ inline real slope(real grad, real weight, real sign, real decay) {
    return decay == 0 ? sign * grad : sign * grad + decay * weight;
}

KERNEL sgd(
    count_t n, real* w, const real* grad, real* velocity, real sign, real decay, real lr,
    real momentum, real undamped, count_t first, count_t nesterov
) {
    ELEMENT(i, n);
    real g = slope(grad[i], w[i], sign, decay);
    if (momentum != 0) {
        velocity[i] = first ? g : momentum * velocity[i] + undamped * g;
        g = nesterov ? g + momentum * velocity[i] : velocity[i];
    }
    w[i] -= lr * g;
}

KERNEL adagrad(
    count_t n, real* w, const real* grad, real* sum, real sign, real decay, real lr, real eps
) {
    ELEMENT(i, n);
    real g = slope(grad[i], w[i], sign, decay);
    sum[i] += g * g;
    w[i] -= lr * (g / (sqrt(sum[i]) + eps));
}

KERNEL rmsprop(
    count_t n, real* w, const real* grad, real* squares, real* average, real* velocity, real sign,
    real decay, real lr, real eps, real share, real momentum, count_t centered
) {
    ELEMENT(i, n);
    real g = slope(grad[i], w[i], sign, decay);
    real spread = squares[i] = (1 - share) * squares[i] + share * g * g;
    if (centered) {
        average[i] = (1 - share) * average[i] + share * g;
        spread -= average[i] * average[i];
    }
    g /= sqrt(spread) + eps;
    if (momentum != 0) g = velocity[i] = momentum * velocity[i] + g;
    w[i] -= lr * g;
}

KERNEL adadelta(
    count_t n, real* w, const real* grad, real* squares, real* steps, real sign, real decay,
    real lr, real eps, real share
) {
    ELEMENT(i, n);
    real g = slope(grad[i], w[i], sign, decay);
    squares[i] += share * (g * g - squares[i]);
    real step = g * sqrt((steps[i] + eps) / (squares[i] + eps));
    steps[i] += share * (step * step - steps[i]);
    w[i] -= lr * step;
}
