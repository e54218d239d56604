# Functions that pair each element of one array with many of another. The repeated operand is a
# view, so it takes no memory and fuses with the function applied.

sweep_generally <- function(x, MARGIN, STATS, FUN, check.margin) {
  extents <- dim(x)
  margin <- if (is.character(MARGIN)) match(MARGIN, names(dimnames(x))) else MARGIN
  valid <- length(margin) > 0 && all(margin %in% seq_along(extents)) && !anyDuplicated(margin)
  if (!valid || length(STATS) == 0) {
    return(NULL)
  }
  size <- prod(extents[margin])
  if (check.margin) check_margin(STATS, extents[margin])
  order <- c(margin, seq_along(extents)[-margin])
  steps <- strides_of(extents[order])[order(order)]
  # Only statistics that do not recycle evenly vary along the other dimensions.
  if (size %% length(STATS) == 0) steps[-margin] <- 0 else size <- length(x)
  if (is.double(STATS) && storage_type(x, STATS) == "single") STATS <- cast(STATS, "single")
  spread <- select(recycle(STATS, size), layout(extents, steps))
  FUN(x, with_attributes(spread, list(dim = extents)))
}

check_margin <- function(stats, extents) {
  wanted <- unname(extents[extents > 1])
  fits <- if (is.null(dim(stats))) {
    spans <- cumprod(c(1, extents))
    below <- max(spans[spans <= length(stats)])
    length(stats) <= prod(extents) && length(stats) %% below == 0 &&
      min(spans[spans >= length(stats)]) %% length(stats) == 0
  } else {
    identical(unname(dim(stats)[dim(stats) > 1]), wanted)
  }
  if (!fits) {
    warning(
      "STATS (", shape_text(stats), ") does not recycle exactly across MARGIN (",
      paste(extents, collapse = " x "), ")",
      call. = FALSE
    )
  }
}

labels_of <- function(x) {
  labels <- if (is.null(dim(x))) dimnames_if_any(names(x)) else dimnames(x)
  if (is.null(labels)) vector("list", length(extents_of(x))) else labels
}

# `FUN` with its further arguments, as a function of two arrays.
pair_function <- function(FUN, ...) {
  if (!identical(FUN, "*")) {
    return(function(a, b) FUN(a, b, ...))
  }
  if (...length() > 0) abort("using ... with FUN = \"*\" is an error")
  # Base R computes this one as a matrix product, so it is never integer.
  function(a, b) if (is.double(b)) a * b else as_real(a) * b
}

# Applies `fun` to two views with the same `counts`, and gives the result its `dim`.
combine_views <- function(x, x_steps, y, y_steps, counts, dim, fun) {
  out <- fun(select(x, layout(counts, x_steps)), select(y, layout(counts, y_steps)))
  dim(out) <- dim
  out
}

outer_product <- function(X, Y, FUN = "*", ...) {
  out <- if (...length() == 0) outer_arithmetic(X, Y, FUN)
  if (!is.null(out)) {
    return(out)
  }
  counts <- c(length(X), length(Y))
  out <- combine_views(X, 1:0, Y, 0:1, counts, c(extents_of(X), extents_of(Y)), pair_function(FUN = FUN, ...))
  labels <- c(labels_of(X), labels_of(Y))
  if (any(lengths(labels) > 0)) dimnames(out) <- labels
  out
}

kronecker_product <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  rank <- max(length(extents_of(X)), length(extents_of(Y)))
  x_dim <- c(extents_of(X), rep(1, rank))[seq_len(rank)]
  y_dim <- c(extents_of(Y), rep(1, rank))[seq_len(rank)]
  out <- combine_views(
    X, rbind(0, strides_of(x_dim)), Y, rbind(strides_of(y_dim), 0), rbind(y_dim, x_dim),
    x_dim * y_dim, pair_function(FUN = FUN, ...)
  )
  if (make.dimnames && any(lengths(c(labels_of(X), labels_of(Y))) > 0)) {
    padded <- function(x, dim, k) if (is.null(labels_of(x)[k][[1]])) character(dim[[k]]) else labels_of(x)[[k]]
    dimnames(out) <- lapply(seq_len(rank), function(k) {
      paste(rep(padded(X, x_dim, k), each = y_dim[[k]]), padded(Y, y_dim, k), sep = ":", recycle0 = TRUE)
    })
  }
  out
}
