// A block for each row. `slopes` gets the gradient of the row's loss.
KERNEL row_losses(
    const real* logits, const count_t* labels, real* losses, real* slopes, count_t classes,
    count_t ignored, count_t kind, count_t* note
) {
    logits += blockIdx.x * classes;
    slopes += blockIdx.x * classes;
    real largest = logits[0], total = 0;
    IN_BLOCK(j, classes) largest = fmax(largest, logits[j]);
    largest = across_block(largest, true);
    IN_BLOCK(j, classes) total += exp(logits[j] - largest);
    total = across_block(total);

    count_t label = labels[blockIdx.x];
    bool counts = label != ignored && label >= 0 && label < classes;
    IN_BLOCK(j, classes) slopes[j] = counts ? exp(logits[j] - largest) / total - (j == label) : 0;
    if (threadIdx.x > 0) return;
    losses[blockIdx.x] = counts ? log(total) - (logits[label] - largest) : 0;
    if (!counts && label != ignored) note_outside(note, kind, label, classes);
}

// One block. For a mean, `scale` is 1 over the number of rows that count, or 0 if none does.
KERNEL total_loss(
    count_t n, const real* losses, const count_t* labels, count_t ignored, count_t mean,
    real* loss, real* scale
) {
    real total = 0, counted = 0;
    IN_BLOCK(i, n) {
        total += losses[i];
        counted += labels[i] != ignored;
    }
    total = across_block(total);
    counted = across_block(counted);
    if (threadIdx.x > 0) return;
    *loss = mean ? total / counted : total;
    *scale = mean ? (counted > 0 ? 1 / counted : 0) : 1;
}

KERNEL scaled_slopes(count_t n, const real* slopes, const real* grad, const real* scale, real* out) {
    ELEMENT(i, n);
    out[i] = slopes[i] * (*grad * *scale);
}
