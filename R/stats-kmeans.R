# k-means, by Lloyd's algorithm.

k_means <- function(x, centers, iter.max = 10L, nstart = 1L,
                    algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE) {
  if (length(x) == 0 || !match.arg(algorithm) %in% c("Lloyd", "Forgy")) {
    return(NULL)
  }
  x <- matrix_operand(x)
  check_finite(x)
  if (check_extent(iter.max) < 1) abort("'iter.max' must be positive")
  # Centres and distances are double in any case.
  points <- as_double_matrix(x)
  starts <- starting_centres(points, centers, check_extent(nstart))
  # Squared distances must stay in range, to be compared.
  scale <- safe_scale(points)
  scaled <- function(x) if (scale == 1) x else stored(x * scale)
  runs <- lapply(lapply(starts, scaled), lloyd, x = scaled(points), most = trunc(iter.max))
  best <- runs[[which.min(vapply(runs, function(run) sum(run$withinss), 1))]]
  best$centres <- best$centres / scale
  best$withinss <- best$withinss / scale / scale
  total <- sum(deviations_from(points)^2)
  out <- list(
    cluster = stats::setNames(host_vector(best$cluster), rownames(x)),
    centers = `dimnames<-`(gathergpu(best$centres), list(seq_along(best$size), colnames(x))),
    totss = total, withinss = best$withinss, tot.withinss = sum(best$withinss), betweenss = total - sum(best$withinss),
    size = best$size, iter = best$iter, ifault = if (best$iter > iter.max) 2L
  )
  structure(out, class = "kmeans")
}

# Draws from R's generator as stats does, so that a seed gives the same clusters.
starting_centres <- function(x, centers, count) {
  if (length(centers) != 1) {
    centers <- as.matrix(gathergpu(check_operand(centers)))
    if (ncol(centers) != ncol(x)) abort("must have same number of columns in 'x' and 'centers'")
    if (nrow(centers) > nrow(x)) abort("more cluster centers than data points")
    if (anyDuplicated(centers) > 0) abort("initial centers are not distinct")
    check_finite(centers)
    return(list(real_operand(centers)))
  }
  k <- check_count(gathergpu(centers), nrow(x), "centers")
  if (k < 1) abort("invalid 'centers' argument: there must be at least one")
  first <- if (count <= 1) x[sample.int(nrow(x), k), , drop = FALSE]
  if (count <= 1 && anyDuplicated(gathergpu(first)) == 0) {
    return(list(first))
  }
  rows <- sort(distinct_rows(lapply(seq_len(ncol(x)), function(j) slice(x, (j - 1) * nrow(x) + 1, nrow(x)))))
  if (length(rows) < k) abort("more cluster centers than distinct data points")
  replicate(max(count, 1), x[take(rows, sample.int(length(rows), k)), , drop = FALSE], simplify = FALSE)
}

# The first of the nearest. The centres are taken in groups, to bound the memory.
nearest_centres <- function(x, centres, most_elements = 2^27) {
  width <- max(most_elements %/% nrow(x), 16)
  best <- list(cluster = 1L, distance = Inf)
  for (first in seq(1, nrow(centres), width)) {
    group <- centres[first:min(first + width - 1, nrow(centres)), , drop = FALSE]
    squares <- distances("squared", x, group)
    along_rows <- function(reducer) reduce_lines(squares, reducer, c(nrow(x), nrow(group)), TRUE, na_rm = TRUE)
    distance <- along_rows("min")
    cluster <- map("ifelse", distance < best$distance, along_rows("which.min") + (first - 1), best$cluster)
    best <- list(cluster = stored(cast(cluster, "integer")), distance = pmin(distance, best$distance))
  }
  best$cluster
}

lloyd <- function(x, centres, most) {
  k <- nrow(centres)
  cluster <- 0L
  progress <- progress_meter("k-means iteration")
  on.exit(progress(NULL))
  for (iter in seq_len(most + 1)) {
    progress(iter)
    nearest <- if (iter <= most) nearest_centres(x, centres)
    if (iter > most || all(nearest == cluster)) break
    cluster <- nearest
    members <- membership(cluster, k, "double")
    centres <- (members %*% x) / row_lengths(members)
    # One centre cannot move again.
    if (k == 1) break
  }
  size <- host_vector(row_lengths(members))
  if (any(size == 0)) warning("empty cluster: try a better set of initial centers", call. = FALSE)
  if (iter > most) warning("did not converge in ", most, ngettext(most, " iteration", " iterations"), call. = FALSE)
  withinss <- host_vector(members %*% rowSums((x - centres[cluster, , drop = FALSE])^2))
  list(cluster = cluster, centres = centres, size = size, withinss = withinss, iter = iter)
}
