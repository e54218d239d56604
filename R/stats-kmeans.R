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
  scaled_points <- scaled(points)
  nearest_to <- centre_finder(scaled_points, nrow(starts[[1]]))
  runs <- lapply(lapply(starts, scaled), lloyd, scaled_points, nearest_to, most = trunc(iter.max))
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

# The first of the nearest, from the differences themselves. The centres are taken in groups, to bound the memory.
nearest_exactly <- function(x, centres, most_elements = 2^27) {
  width <- max(most_elements %/% nrow(x), 16)
  if (nrow(centres) <= width) {
    squares <- distances("squared", x, centres)
    return(reduce_lines(squares, "which.min", c(nrow(x), nrow(centres)), TRUE, na_rm = TRUE, type = "integer"))
  }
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

# The points about their mean, where products lose fewer digits, with a column of ones for the centres' lengths.
points_for_products <- function(x) {
  origin <- column_totals(x, dim(x), "mean")
  deviations <- function() deviations_from(x, origin)
  centred <- concatenate(list(deviations(), constant(1, "double", nrow(x))))
  list(
    x = x, origin = origin, centred = with_attributes(centred, list(dim = dim(x) + 0:1)),
    squares = reduce_lines(deviations()^2, "sum", dim(x), TRUE)
  )
}

# The same answer as nearest_exactly(), mostly from a product: |c|^2 - 2 x'c orders the centres c as the distance
# does. Only a point with a second centre within the rounding error of its best goes the exact way.
nearest_centres <- function(points, centres, most_elements = 2^28) {
  k <- nrow(centres)
  centred <- with_attributes(deviations_from(centres, points$origin), list(dim = dim(centres)))
  squares <- rowSums(centred^2)
  weights <- cbind(-2 * centred, squares, deparse.level = 0)
  rounding <- 8 * (ncol(centres) + 4) * .Machine$double.eps
  largest <- reduce_lines(squares, "max", c(k, 1), FALSE, na_rm = TRUE)
  margins <- rounding * (points$squares + largest + .Machine$double.xmin)
  n <- nrow(points$x)
  height <- max(most_elements %/% k, 1)
  cluster <- concatenate(lapply(seq(1, n, height), function(first) {
    count <- min(height, n - first + 1)
    rows <- if (count == n) points$centred else points$centred[first:(first + count - 1), , drop = FALSE]
    clear_minima(tcrossprod(rows, weights), slice(margins, first, count))
  }))
  unclear <- true_positions(is.na(cluster))
  if (length(unclear) == 0) {
    return(cluster)
  }
  assign_at(cluster, layout_at(unclear), nearest_exactly(points$x[unclear, , drop = FALSE], centres))
}

# For each row of `scores`, which this frees, the column of its minimum, or NA if another is within its margin.
clear_minima <- function(scores, margins) {
  shape <- dim(scores)
  along_rows <- function(x, reducer) reduce_lines(x, reducer, shape, TRUE, na_rm = TRUE, type = "double")
  bounds <- stored(along_rows(scores, "min") + margins)
  # Each near column adds its number and the count of all, so a sum beyond twice that count has two.
  is_near <- map("<=", scores, bounds)
  votes <- map("ifelse", is_near, by_column(stored(positions_to(shape[[2]]) + shape[[2]]), shape[[1]]), 0)
  on.exit(lapply(list(scores, is_near, votes), freegpu))
  found <- along_rows(votes, "sum") - shape[[2]]
  stored(cast(map("ifelse", found >= 1 & found <= shape[[2]], found, NA), "integer"))
}

# A function that gives each point the nearest of k centres. Products spare arithmetic, but take more calls.
centre_finder <- function(x, k, most_terms = 2^28) {
  if (as.double(length(x)) * k <= most_terms) {
    return(function(centres) nearest_exactly(x, centres))
  }
  points <- points_for_products(x)
  function(centres) nearest_centres(points, centres)
}

# The `sums` of the rows of `x` in each of k clusters, and their `size`.
cluster_totals <- function(x, cluster, k) {
  groups <- group_rows(cluster)
  present <- stored(take(cluster, groups$first))
  spread <- function(values, width) {
    if (length(present) == k) values else spread_rows(values, present, c(k, width), 0L, storage_type(values))
  }
  list(sums = spread(group_sums(x, groups), NCOL(x)), size = spread(diff(groups$starts), 1))
}

lloyd <- function(centres, x, nearest_to, most) {
  k <- nrow(centres)
  cluster <- 0L
  progress <- progress_meter("k-means iteration")
  on.exit(progress(NULL))
  for (iter in seq_len(most + 1)) {
    progress(iter)
    nearest <- if (iter <= most) nearest_to(centres)
    if (iter > most || all(nearest == cluster)) break
    cluster <- nearest
    totals <- cluster_totals(x, cluster, k)
    centres <- with_attributes(stored(totals$sums / totals$size), list(dim = c(k, ncol(x))))
    # One centre cannot move again.
    if (k == 1) break
  }
  size <- host_vector(totals$size)
  if (any(size == 0)) warning("empty cluster: try a better set of initial centers", call. = FALSE)
  if (iter > most) warning("did not converge in ", most, ngettext(most, " iteration", " iterations"), call. = FALSE)
  squares <- rowSums((x - centres[cluster, , drop = FALSE])^2)
  withinss <- host_vector(cluster_totals(squares, cluster, k)$sums)
  list(cluster = cluster, centres = centres, size = size, withinss = withinss, iter = iter)
}
