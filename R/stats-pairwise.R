# Covariance and correlation over the rows that each pair of columns has in common.
#
# "Moments" are a list of vectors with one element for each pair: `count`, `covariance`, and the
# centred sums of products `xy`, `xx` and `yy`, which may be those of scaled columns.

associate_pairwise <- function(data, spearman, correlating) {
  data <- lapply(data, as_double_matrix)
  x <- data[[1]]
  y <- data[[length(data)]]
  moments <- moments_by_products(if (spearman) lapply(data, column_ranks) else data)
  # Ranks hold for a pair only if the other column takes none of their rows away.
  present <- lapply(list(x, y), function(x) column_totals(!is.na(x), dim(x)))
  doubtful <- if (spearman) moments$count != each_with_each(pmax, present[[1]], present[[2]]) else moments$doubtful
  moments$doubtful <- NULL
  moments <- recompute_moments(moments, true_positions(doubtful & moments$count >= 2), x, y, spearman)
  few <- moments$count < 2
  if (!correlating) {
    return(map("ifelse", few, NA, moments$covariance))
  }
  flat <- stored(!few & (is_zero(moments$xx) | is_zero(moments$yy)))
  warn_if_flat(flat)
  out <- stored(correlation_of(moments$xy, sqrt(moments$xx) * sqrt(moments$yy), few | flat))
  if (length(data) == 2) {
    return(out)
  }
  diagonal <- diagonal_layout(rep(ncol(x), 2))
  assign_at(out, diagonal, sign(select(out, diagonal)))
}

# The columns are centred on their own means, and then corrected for each pair's. Where that cancels
# more than four digits, or leaves the range of doubles, the result is doubtful.
moments_by_products <- function(data) {
  sides <- lapply(data, function(x) {
    missing <- stored(is.na(x))
    values <- map("ifelse", missing, 0, deviations_from(x), attributes = shape_of(x))
    lapply(list(present = !missing, values = values), as_double_matrix)
  })
  x <- sides[[1]]
  y <- sides[[length(sides)]]
  sums_of <- function(own, other) list(crossprod(own$values, other$present), crossprod(own$values^2, other$present))
  down <- sums_of(x, y)
  across <- lapply(if (length(sides) == 1) down else sums_of(y, x), function(part) stored(t(part)))
  count <- crossprod(x$present, y$present)
  xx <- stored(down[[2]] - down[[1]]^2 / count)
  yy <- stored(across[[2]] - across[[1]]^2 / count)
  xy <- stored(crossprod(x$values, y$values) - down[[1]] * across[[1]] / count)
  safe <- xx >= 1e-4 * down[[2]] & yy >= 1e-4 * across[[2]]
  sized <- lapply(sides, function(side) needs_no_scale(side$values))
  safe <- bare(safe) & each_with_each(`&`, sized[[1]], sized[[length(sides)]])
  moments <- list(count = count, covariance = xy / (count - 1), xy = xy, xx = xx, yy = yy)
  lapply(c(moments, list(doubtful = is.na(safe) | !safe)), bare)
}

# Takes the given pairs from their own rows alone, many pairs at a time.
recompute_moments <- function(moments, pairs, x, y, spearman, most_elements = 2^24) {
  width <- max(most_elements %/% nrow(x), 1)
  for (first in seq(1, by = width, length.out = ceiling(length(pairs) / width))) {
    batch <- slice(pairs, first, min(width, length(pairs) - first + 1))
    places <- places_at(batch, ncol(x))
    both <- list(x[, places$rows, drop = FALSE], y[, places$columns, drop = FALSE])
    missing <- stored(is.na(both[[1]]) | is.na(both[[2]]))
    both <- lapply(both, function(side) {
      side[missing] <- NA
      if (spearman) side <- column_ranks(side)
      scales <- column_scales(side)
      deviations <- deviations_from(scale_columns(side, scales))
      list(scales = scales, deviations = stored(map("ifelse", missing, 0, deviations)))
    })
    sums <- lapply(list(xy = 1:2, xx = c(1, 1), yy = c(2, 2)), function(k) {
      column_totals(both[[k[[1]]]]$deviations * both[[k[[2]]]]$deviations, dim(missing))
    })
    sums$covariance <- divide_by_both(sums$xy / (take(moments$count, batch) - 1), both[[1]]$scales, both[[2]]$scales)
    for (name in names(sums)) moments[[name]] <- assign_at(moments[[name]], layout_at(batch), sums[[name]])
  }
  moments
}
