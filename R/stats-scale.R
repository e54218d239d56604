# Standardising, and what rests on it: principal components and Mahalanobis distances.

standardise <- function(x, center = TRUE, scale = TRUE) {
  if (length(x) == 0) {
    return(NULL)
  }
  x <- as.matrix(x)
  type <- real_type(x)
  apply_to_columns <- function(operator, values, constants) {
    if (is.null(constants)) values else cast(map(operator, values, by_column(constants, nrow(x))), type)
  }
  center <- column_constants(center, x, "center", column_totals(x, dim(x), "mean", na_rm = TRUE))
  # Each pass gets an expression of its own, as a second use of one would store it.
  centred <- function() apply_to_columns("-", x, center)
  scale <- column_constants(scale, x, "scale", root_mean_squares(centred, dim(x)))
  constants <- without_null(list("scaled:center" = center, "scaled:scale" = scale))
  relabel(apply_to_columns("/", centred(), scale), c(attributes(x), constants))
}

# An ordinary vector with a number for each column, or NULL.
column_constants <- function(choice, x, name, default) {
  if (is.logical(choice)) {
    return(if (check_flag(choice, name)) stats::setNames(host_vector(default), colnames(x)))
  }
  if (length(choice) != ncol(x)) abort("length of '", name, "' must equal the number of columns of 'x', ", ncol(x))
  if (is.numeric(choice)) gathergpu(choice) else as.numeric(choice)
}

# Of the columns of what the function `values` yields. Only a missing value needs the passes that count them.
root_mean_squares <- function(values, dim) {
  squares <- function(na_rm) host_vector(column_totals(cast(values(), "double")^2, dim, na_rm = na_rm))
  sums <- squares(FALSE)
  if (!anyNA(sums)) {
    return(sqrt(sums / max(dim[[1]] - 1, 1)))
  }
  sqrt(squares(TRUE) / pmax(host_vector(column_totals(!is.na(values()), dim)) - 1, 1))
}

principal_components <- function(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL, rank. = NULL, ...) {
  chkDots(...)
  standard <- scale(matrix_operand(x), center, scale.)
  constants <- lapply(c(center = "scaled:center", scale = "scaled:scale"), function(name) {
    if (is.null(attr(standard, name))) FALSE else attr(standard, name)
  })
  if (is.numeric(constants$scale) && any(constants$scale == 0, na.rm = TRUE)) {
    abort("cannot rescale a constant/zero column to unit variance")
  }
  if (!is.null(rank.) && check_count(rank.) < 1) abort("invalid 'rank.' argument: it must be at least 1")
  parts <- gathergpu(svd(standard, 0, min(dim(standard), trunc(as.double(rank.)))))
  sdev <- parts$d / sqrt(max(nrow(standard) - 1, 1))
  kept <- seq_len(min(ncol(parts$v), if (!is.null(tol)) sum(sdev > check_tolerance(tol) * sdev[[1]])))
  rotation <- parts$v[, kept, drop = FALSE]
  dimnames(rotation) <- list(colnames(standard), sprintf("PC%d", kept))
  scores <- if (check_flag(retx)) list(x = standard %*% creategpu(rotation, type = real_type(standard)))
  structure(c(list(sdev = sdev, rotation = rotation), constants, scores), class = "prcomp")
}

mahalanobis_distances <- function(x, center, cov, inverted = FALSE, ...) {
  points <- real_operand(x)
  if (is.null(dim(points))) points <- relabel(points, list(dim = c(1, length(points))))
  if (!isFALSE(center)) points <- sweep(points, 2, check_operand(center))
  cov <- matrix_operand(cov)
  rowSums(points * (points %*% if (check_flag(inverted)) cov else solve(cov, ...)))
}
