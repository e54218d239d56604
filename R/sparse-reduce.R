# Reductions of sparse matrices.

summarise_sparse <- function(.name, ..., na.rm = FALSE) {
  do.call(.name, c(lapply(list(...), stand_in, .name), na.rm = na.rm))
}

has_missing_entry <- function(x, recursive = FALSE) anyNA(sparse_values(x))

sparse_mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!identical(as.double(trim), 0)) abort("a trimmed mean needs a dense matrix: use as.matrix()")
  values <- sparse_values(x)
  reduce(values, "sum", check_flag(na.rm)) / (length(x) - if (na.rm) sum(is.na(values)) else 0)
}

row_totals <- function(x) multiply_dense(x, constant(1, real_type(x), ncol(x)))

reduce_sparse_margin <- function(.name, x, na.rm = FALSE, dims = 1, ...) {
  if (!identical(as.double(dims), 1)) abort("invalid 'dims' for a matrix of ", shape_text(x))
  if (startsWith(.name, "col")) x <- t(x)
  counts <- ncol(x)
  if (check_flag(na.rm) && anyNA(x)) {
    x <- as_csr(x)
    counts <- counts - row_totals(with_values(x, cast(is.na(x$values), real_type(x$values))))
    x <- with_values(x, map("ifelse", is.na(x$values), 0, x$values))
  }
  totals <- row_totals(x)
  with_attributes(if (endsWith(.name, "Means")) totals / counts else totals, list(names = rownames(x)))
}

sparse_norm <- function(x, type = "O", ...) {
  code <- norm_code(type)
  if (is.na(code)) {
    abort("invalid 'type' argument: it must be one of \"O\", \"1\", \"I\", \"F\", \"E\", \"M\" and \"2\"")
  }
  largest <- max(abs(sparse_values(x)), 0)
  if (code == "M" || largest == 0 || !is.finite(largest)) {
    return(largest)
  }
  switch(EXPR = code,
    F = ,
    E = euclidean_norm(sparse_values(x)),
    "2" = svdgpu(x, k = 1)$d[[1]],
    max(row_totals(abs(if (code == "I") x else t(x))))
  )
}

# A vector that has the same summary of this name.
stand_in <- function(x, name) {
  if (!is_sparse(x)) {
    return(x)
  }
  x <- as_csr(x)
  if (name != "sum" && length(x$values) < length(x)) concatenate(list(x$values, FALSE)) else x$values
}
