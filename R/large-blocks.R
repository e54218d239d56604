# Tall ordinary matrices that do not fit on the device, taken a block of rows at a time.

# The rows that the device can work on at once, in a matrix of this width: all, or else a power of
# two, so that a little more or less free memory seldom changes the last digits. A matrix too wide
# for blocks to help is left whole, to fit or to fail.
block_height <- function(rows, width) {
  # A factorization holds several copies of its block, and a model some dozens of vectors.
  per_row <- 8 * (8 * width + 48)
  fixed <- 8 * 4 * width^2
  wanted <- fixed + per_row * rows
  room <- .Call(C_room, wanted)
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
    .Call(C_upload_rows, x, first, count)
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
    # Now the last block is garbage, and cheap to collect. A collection in mid-block would age it.
    if (first > 1) .Call(C_collect)
    out <- combine(out, f(lapply(without_null(data), row_block, first, min(height, rows - first + 1))))
  }
  out
}

# An upper triangle with the cross product of `x`, and no more rows than columns.
triangular_factor <- function(x) {
  if (nrow(x) >= ncol(x)) .Call(C_triangular_factor, x) else stored(upper_triangle(.Call(C_householder, x)$packed))
}

# A summary stands for some rows, in a size that does not grow with their number. It has any of a
# `triangle` (their triangular factor), named `sums`, a `range`, and the text of a `failure`.
merge_summaries <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(c(a, b))
  }
  triangles <- without_null(list(a$triangle, b$triangle))
  list(
    triangle = if (length(triangles) > 0) triangular_factor(do.call(rbind, triangles)),
    sums = a$sums + b$sums, range = if (!is.null(a$range)) range(a$range, b$range), failure = c(a$failure, b$failure)[1]
  )
}

# A source is a function(f, ...) that merges the summaries f(block, ...) of all its rows.
block_source <- function(data, height) {
  force(data)
  force(height)
  function(f, ...) fold_blocks(data, height, function(block) f(block, ...), merge_summaries)
}

# Factors a tall matrix as Q times a short `stack`, where Q has orthonormal columns, and its block
# k belongs to the rows `matrix_of(block k)`. The first `spared` rows go into the stack as they are.
# `expand(y)` is Q times an ordinary matrix. It factors each block again, so Q is never stored.
compress_rows <- function(data, height, matrix_of, spared = 0) {
  each_block <- function(f) {
    left <- spared
    do.call(rbind, fold_blocks(data, height, function(block) {
      a <- matrix_of(block)
      top <- seq_len(min(left, nrow(a)))
      left <<- left - length(top)
      rest <- if (length(top) > 0) a[-top, , drop = FALSE] else a
      f(gathergpu(a[top, , drop = FALSE]), if (nrow(rest) > 0) pivoted_qr(rest, seq_len(ncol(a)), min(dim(rest))))
    }))
  }
  expand <- function(y) {
    used <- 0
    next_rows <- function(count) y[(used <<- used + count) - count + seq_len(count), , drop = FALSE]
    each_block(function(top, qr) {
      top <- next_rows(nrow(top))
      if (is.null(qr)) {
        return(top)
      }
      padded <- zerosgpu(nrow(qr$qr), ncol(y))
      padded[seq_len(qr$rank), ] <- next_rows(qr$rank)
      rbind(top, gathergpu(reflect(qr, padded, FALSE)))
    })
  }
  list(stack = each_block(function(top, qr) rbind(top, if (!is.null(qr)) gathergpu(qr.R(qr)))), expand = expand)
}
