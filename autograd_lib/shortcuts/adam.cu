// Adam's whole update of one parameter. `sign` is -1 to maximize, and otherwise 1.

// `new1` and `new2` are 1 - beta, which float would round badly. `eps` and `rate` carry the bias
// corrections.
KERNEL adam(
    count_t n, real* w, const real* grad, real* average, real* squares, real* most, real sign,
    real decay, real shrink, real new1, real new2, real eps, real rate, count_t amsgrad
) {
    ELEMENT(i, n);
    real g = decay == 0 ? sign * grad[i] : sign * grad[i] + decay * w[i];
    real m = average[i] = (1 - new1) * average[i] + new1 * g;
    real v = squares[i] = (1 - new2) * squares[i] + new2 * g * g;
    if (amsgrad) v = most[i] = most[i] > v ? most[i] : v;
    w[i] = shrink * w[i] - rate * (m / (sqrt(v) + eps));
}
