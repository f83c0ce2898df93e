KERNEL check_range(
    count_t n, const count_t* indices, count_t low, count_t size, count_t kind, count_t* note
) {
    ELEMENT(i, n);
    if (indices[i] < low || indices[i] >= size) note_outside(note, kind, indices[i], size);
}
