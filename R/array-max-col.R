# The position of the largest element in each row.

largest_column <- function(m, ties.method = "random") {
  ties.method <- check_choice(ties.method, c("random", "first", "last"))
  m <- as_matrix(m)
  reducer <- if (ties.method == "last") "which.max last" else "which.max"
  best <- reduce_lines(m, reducer, dim(m), TRUE, type = "integer")
  if (ties.method == "random" && length(m) > 0) break_ties_at_random(m, best) else best
}

# As in base R, entries tie when within 1e-5 of the largest finite magnitude in their row.
break_ties_at_random <- function(m, best) {
  by_row <- function(x, reducer) reduce_lines(x, reducer, dim(m), TRUE, type = "double")
  values <- cast(m, "double")
  tolerance <- 1e-5 * by_row(map("ifelse", is.finite(values), abs(values), 0), "max")
  tied <- map("&", values >= by_row(values, "max") - tolerance, !is.na(best))
  counts <- by_row(tied, "sum")
  if (max(counts) <= 1) {
    return(best)
  }
  chosen <- cumsum(counts) - counts + ceiling(counts * stats::runif(nrow(m)))
  position <- take(true_positions(transpose(tied, nrow(m))), chosen)
  cast(map("ifelse", is.na(best), NA, (position - 1) %% ncol(m) + 1), "integer")
}
