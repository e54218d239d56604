# The method table: a row for each function of base R and stats that takes device arrays in its own
# way. Registration, masks and the manual's lists follow from it. rows_for() explains the fields.

distribution_names <- c(
  base::outer(c("d", "p", "q"), c("norm", "lnorm", "logis", "exp", "unif"), paste0),
  base::outer(c("d", "p"), c("gamma", "chisq", "beta", "t", "f", "binom", "pois"), paste0)
)

# The arguments of those functions that hold numbers.
distribution_arguments <- function(name) {
  setdiff(names(formals(getExportedValue("stats", name))), c("ncp", "log", "lower.tail", "log.p"))
}

any_device_class <- c("gpuarray", "gpusparse")

elementwise_rows <- function() {
  c(
    rows_for("Ops", "group", unary_operator, sparse_operator, device = c("e1", "e2"), like = function(e1, e2) NULL),
    rows_for("Math", "group", apply_math, sparse_math, operands = c("x", "..."), device = c("x", "..."),
             like = function(x, ...) NULL),
    rows_for(c("is.na", "is.nan", "is.finite", "is.infinite"), "S3", test_elements, test_sparse_elements),
    rows_for("atan2", "mask", map_recycled, device = c("y", "x")),
    rows_for(c("beta", "lbeta"), "mask", map_recycled, device = c("a", "b")),
    rows_for("ifelse", "mask", choose_elements, host = choose_on_host),
    rows_for(c("pmin", "pmax"), "mask", parallel_extreme, classes = any_device_class),
    do.call(c, lapply(distribution_names, function(name) {
      dense <- as.name(device_name(name))
      do.call(rows_for, list(name, "mask", dense, device = distribution_arguments(name), home = "stats"))
    })),
    rows_for("sweep", "mask", sweep_margin, device = c("x", "STATS")),
    rows_for(c("outer", "%o%"), "mask", outer_product, device = c("X", "Y")),
    rows_for("kronecker", "mask", kronecker_product, device = c("X", "Y"))
  )
}

reduction_rows <- function() {
  c(
    rows_for("Summary", "group", summarise_arrays, summarise_sparse, like = function(..., na.rm = FALSE) NULL),
    rows_for("anyNA", "S3", has_missing, has_missing_entry),
    rows_for("mean", "S3", mean_of, sparse_mean),
    rows_for("sd", "mask", standard_deviation, home = "stats"),
    rows_for(c("which.min", "which.max"), "mask", extreme_position),
    rows_for(c("rowSums", "colSums", "rowMeans", "colMeans"), "mask", reduce_margin, reduce_sparse_margin),
    rows_for("apply", "mask", apply_to_margin),
    rows_for("max.col", "mask", largest_column),
    rows_for("sort", "S3", sort_array),
    rows_for("order", "mask", order_arrays, classes = any_device_class),
    rows_for("rank", "mask", rank_array),
    rows_for("median", "S3", median_of, home = "stats"),
    rows_for("quantile", "S3", quantiles_of, home = "stats")
  )
}

shape_rows <- function() {
  c(
    rows_for("[", "S3", extract_array, extract_sparse, subscript_on_host, like = function(x, ..., drop = TRUE) NULL),
    rows_for("[[", "S3", extract_element, extract_sparse_element, subscript_on_host,
             like = function(x, ..., exact = TRUE) NULL),
    rows_for("[<-", "S3", replace_array, replace_sparse, subscript_on_host, device = c("x", "value"),
             like = function(x, ..., value) NULL),
    rows_for("[[<-", "S3", replace_element, replace_sparse_element, subscript_on_host, device = c("x", "value"),
             like = function(x, ..., value) NULL),
    rows_for("which", "mask", which_true, which_sparse),
    rows_for("diag", "mask", diagonal, sparse_diagonal),
    rows_for("diag<-", "mask", replace_diagonal, replace_sparse_diagonal, device = c("x", "value")),
    rows_for("c", "S3", combine, combine_sparse_parts, operands = NULL),
    rows_for(c("cbind", "rbind"), "S3", bind_arrays, bind_sparse, bind_on_host, operands = NULL),
    rows_for("dim<-", "S3", reshape_array),
    rows_for("drop", "mask", drop_extents),
    rows_for("matrix", "mask", fill_matrix),
    rows_for("as.matrix", "S3", copy_as_matrix),
    rows_for("t", "S3", sparse = transpose_any_sparse),
    rows_for("aperm", "S3", permute_dimensions),
    rows_for("rev", "S3", reverse),
    rows_for("diff", "S3", lagged_differences),
    rows_for("rep", "S3", repeat_elements),
    rows_for("rep_len", "S3", repeat_to_length),
    rows_for("rep.int", "S3", repeat_unnamed)
  )
}

linalg_rows <- function() {
  factored <- c("gpuarray", "gpuqr")
  c(
    rows_for("%*%", "S3", multiply_matrices, multiply_with_sparse, device = c("x", "y"), since = "4.3.0"),
    rows_for(c("crossprod", "tcrossprod"), "S3", cross_multiply, cross_multiply_sparse, device = c("x", "y"),
             operands = "x", since = "4.4.0"),
    rows_for("solve", "both", solve_dense, solve_with_sparse, device = c("a", "b"), operands = "b"),
    rows_for("backsolve", "mask", solve_backward, device = c("r", "x")),
    rows_for("forwardsolve", "mask", solve_forward, device = c("l", "x")),
    rows_for("isSymmetric", "S3", is_symmetric, is_sparse_symmetric),
    rows_for("determinant", "S3", determinant_of),
    rows_for("norm", "mask", matrix_norm, sparse_norm),
    rows_for("rcond", "mask", reciprocal_condition),
    rows_for("kappa", "S3", condition_number),
    rows_for("chol", "S3", cholesky_of),
    rows_for("chol2inv", "mask", invert_from_cholesky),
    rows_for("svd", "mask", svd_of),
    rows_for("La.svd", "mask", svd_with_transposed_v),
    rows_for("eigen", "mask", decompose_eigen),
    rows_for("qr", "S3", decompose_qr),
    rows_for(c("qr.qy", "qr.qty", "qr.resid", "qr.fitted", "qr.coef"), "mask", apply_qr, device = c("qr", "y"),
             operands = "y", classes = factored),
    rows_for("qr.Q", "mask", orthogonal_factor, operands = NULL, classes = "gpuqr"),
    rows_for("qr.R", "mask", upper_factor, operands = NULL, classes = "gpuqr"),
    rows_for("qr.X", "mask", rebuild_from_qr, operands = NULL, classes = "gpuqr"),
    rows_for("qr.solve", "mask", solve_least_squares, device = c("a", "b"), operands = NULL, classes = factored)
  )
}

statistics_rows <- function() {
  c(
    rows_for(c("cov", "cor"), "mask", association, device = c("y", "x"), operands = NULL, home = "stats"),
    rows_for("var", "mask", variance, device = c("x", "y"), operands = NULL, home = "stats"),
    rows_for("cov2cor", "mask", covariance_to_correlation, home = "stats"),
    rows_for("scale", "S3", standardise),
    rows_for("prcomp", "S3", principal_components, home = "stats"),
    rows_for("mahalanobis", "mask", mahalanobis_distances, device = c("x", "center", "cov"), operands = NULL,
             home = "stats"),
    rows_for("rowsum", "S3", sum_by_group),
    rows_for("dist", "mask", row_distances, host = distances_on_host, ordinary = distances_on_host, home = "stats"),
    rows_for("kmeans", "mask", k_means, home = "stats")
  )
}

# These compute on the host. Left to base R, they would mistake our class, or copy it to their result.
host_rows <- function() {
  c(
    rows_for(c("format", "xtfrm", "unique", "duplicated", "anyDuplicated"), "S3"),
    rows_for("summary", "S3", classes = any_device_class),
    rows_for("all.equal", "S3", device = c("target", "current"), classes = any_device_class),
    rows_for(c("fft", "mvfft"), "mask", transform_on_host, home = "stats"),
    rows_for("identical", "prompt", device = c("x", "y"), classes = any_device_class),
    rows_for("is.vector", "prompt", is_plain_vector)
  )
}

rows_by_topic <- function() {
  list(
    "Element-wise" = elementwise_rows(), "Reductions and order" = reduction_rows(),
    "Subscripts and shape" = shape_rows(), "Linear algebra" = linalg_rows(), "Statistics" = statistics_rows()
  )
}

make_method_table <- function() list2env(c(do.call(c, unname(rows_by_topic())), host_rows()))
