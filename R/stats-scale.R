# Standardising, and what rests on it: principal components and Mahalanobis distances.

standardise <- function(x, center = TRUE, scale = TRUE) {
  if (length(x) == 0) {
    return(NULL)
  }
  x <- as.matrix(x)
  type <- real_type(x)
  apply_to_columns <- function(operator, x, values) {
    with_attributes(cast(map(operator, x, by_column(values, nrow(x))), type), attributes(x))
  }
  center <- column_constants(center, x, "center", column_totals(x, dim(x), "mean", na_rm = TRUE))
  if (!is.null(center)) x <- apply_to_columns("-", x, center)
  scale <- column_constants(scale, x, "scale", root_mean_squares(x))
  if (!is.null(scale)) x <- apply_to_columns("/", x, scale)
  relabel(x, utils::modifyList(attributes(x), without_null(list("scaled:center" = center, "scaled:scale" = scale))))
}

# An ordinary vector with a number for each column, or NULL.
column_constants <- function(choice, x, name, default) {
  if (is.logical(choice)) {
    return(if (check_flag(choice, name)) stats::setNames(host_vector(default), colnames(x)))
  }
  if (length(choice) != ncol(x)) abort("length of '", name, "' must equal the number of columns of 'x', ", ncol(x))
  if (is.numeric(choice)) gathergpu(choice) else as.numeric(choice)
}

root_mean_squares <- function(x) {
  squares <- column_totals(cast(x, "double")^2, dim(x), na_rm = TRUE)
  sqrt(squares / pmax(column_totals(!is.na(x), dim(x)) - 1, 1))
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
