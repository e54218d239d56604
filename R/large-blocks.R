# Tall ordinary matrices that do not fit on the device, taken a block of rows at a time.

# The rows that the device can work on at once, in a matrix of this width: all, or else a power of
# two, so that a little more or less free memory seldom changes the last digits. A matrix too wide
# for blocks to help is left whole, to fit or to fail.
block_height <- function(rows, width) {
  # A factorization holds several copies of its block, and a model some dozens of vectors.
  per_row <- 8 * (8 * width + 48)
  fixed <- 8 * 4 * width^2
  wanted <- fixed + per_row * rows
  room <- device_room(wanted)
  height <- 2^floor(log2(max((room - fixed) / per_row, 1)))
  if (room >= wanted || height < 2 * width) rows else height
}

# The height for an operand that has to be streamed, and otherwise NULL.
streaming_height <- function(x, extra_columns = 0) {
  if (are_operands(x) && !is_dense(x) && length(x) > 0 && length(dim(x)) %in% c(0, 2)) {
    height <- block_height(NROW(x), NCOL(x) + extra_columns)
    if (height < NROW(x)) height
  }
}

# These rows of a matrix or vector, on the device and without labels.
row_block <- function(x, first, count) {
  values <- if (is_dense(x)) {
    select(as_real(x), layout(c(count, NCOL(x)), c(1, NROW(x)), first - 1))
  } else {
    upload_rows(x, first, count)
  }
  with_attributes(values, list(dim = if (is.matrix(x)) c(count, ncol(x))))
}

# Calls `f` on each block of the arrays in `data`, which have the same rows. `combine` joins the
# result so far, at first NULL, with the next.
fold_blocks <- function(data, height, f, combine = function(so_far, more) c(so_far, list(more))) {
  rows <- NROW(data[[1]])
  progress <- progress_meter("Streaming:")
  on.exit(progress(NULL))
  out <- NULL
  for (first in seq(1, by = height, length.out = ceiling(rows / max(height, 1)))) {
    progress(percent_text((first - 1) / rows))
    # The previous block has just become garbage, so a minor collection frees it. A collection in the middle
    # of a block would move that block to an older generation, which R collects far less often.
    if (first > 1) collect_young_garbage()
    out <- combine(out, f(lapply(without_null(data), row_block, first, min(height, rows - first + 1))))
  }
  out
}
