# Small stand-ins for many rows, which come from QR factorizations of their blocks.

# An upper triangle with the cross product of `x`, and no more rows than columns.
triangular_factor <- function(x) {
  if (nrow(x) >= ncol(x)) tall_triangle(x) else stored(upper_triangle(householder_factors(x)$packed))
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
      rbind(top, gathergpu(multiply_by_q(qr, padded, FALSE)))
    })
  }
  list(stack = each_block(function(top, qr) rbind(top, if (!is.null(qr)) gathergpu(qr.R(qr)))), expand = expand)
}
