# Joining sparse matrices.

stack_rows <- function(parts) {
  counts <- vapply(parts, function(x) length(x$values), 1)
  check_entry_count(sum(counts))
  starts <- Map(function(x, before) slice(x$starts, 2, nrow(x)) + before, parts, cumsum(counts) - counts)
  joined <- function(name) concatenate(lapply(parts, .subset2, name))
  dim <- c(check_extent(sum(vapply(parts, nrow, 1)), "nrow"), ncol(parts[[1]]))
  new_sparse(dim, concatenate(c(list(1), starts)), joined("columns"), joined("values"))
}

combine_sparse_parts <- function(...) do.call(c, lapply(list(...), dense_if_sparse))

# Columns are joined as the rows of the transposes.
bind_sparse <- function(.name, ..., deparse.level = deparse_level_in(parent.frame(2))) {
  parts <- label_parts(list(...), substitute(list(...)), deparse.level)
  parts <- Map(any_operand, without_null(parts), "...")
  as_rows <- .name == "rbind"
  plan <- binding_plan(parts, as_rows)
  rows <- Map(function(x, width) {
    if (length(dim(x)) == 2) {
      return(if (as_rows) as_csr(x) else transpose_sparse(as_csr(x)))
    }
    as_csr(with_attributes(recycle(x, width * plan$extent), list(dim = c(width, plan$extent))))
  }, parts, plan$widths)
  out <- stack_rows(rows)
  dimnames(out) <- list(plan$line_labels, plan$shared_labels)
  if (as_rows) out else transpose_sparse(out)
}
