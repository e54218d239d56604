# Joining sparse matrices.

stack_rows <- function(parts) {
  counts <- vapply(parts, function(x) length(x$values), 1)
  check_entry_count(sum(counts))
  starts <- Map(function(x, before) slice(x$starts, 2, nrow(x)) + before, parts, cumsum(counts) - counts)
  joined <- function(name) concatenate(lapply(parts, .subset2, name))
  dim <- c(check_extent(sum(vapply(parts, nrow, 1)), "nrow"), ncol(parts[[1]]))
  new_sparse(dim, concatenate(c(list(1), starts)), joined("columns"), joined("values"))
}

# Called by bind_arrays(). Columns are joined as the rows of the transposes.
bind_sparse <- function(name, parts) {
  parts <- Map(any_operand, without_null(parts), "...")
  along <- if (name == "cbind") 1 else 2
  is_matrix <- lengths(lapply(parts, dim)) == 2
  extent <- bound_extent(parts, is_matrix, along)
  widths <- ifelse(is_matrix, vapply(parts, function(x) c(dim(x), 1, 1)[[3 - along]], 1), lengths(parts) > 0)
  rows <- Map(function(x, is_matrix, width) {
    if (is_matrix) {
      return(if (along == 1) transpose_sparse(as_csr(x)) else as_csr(x))
    }
    as_csr(with_attributes(recycle(x, width * extent), list(dim = c(width, extent))))
  }, parts, is_matrix, widths)
  out <- stack_rows(rows)
  dimnames(out) <- list(joined_labels(parts, is_matrix, along, widths), shared_labels(parts, along, extent))
  if (along == 1) transpose_sparse(out) else out
}
