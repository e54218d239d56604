# Joining arrays.

combine <- function(..., recursive = FALSE, use.names = TRUE) {
  parts <- list(...)
  out <- concatenate(parts)
  if (is.null(out) || !use.names) {
    return(out)
  }
  # Base R makes the names, on stand-ins of one byte for each element.
  stand_ins <- lapply(parts, function(x) stats::setNames(raw(length(x)), names(x)))
  with_attributes(out, list(names = names(do.call(c, stand_ins))))
}

# R 4.2 does not pass deparse.level on to a method, so it is read from the frame of cbind() or rbind().
deparse_level_in <- function(frame) if (is.null(frame$deparse.level)) 1 else frame$deparse.level

bind_arrays <- function(.name, ..., deparse.level = deparse_level_in(parent.frame(2))) {
  bind_parts(label_parts(list(...), substitute(list(...)), deparse.level), .name == "rbind")
}

bind_on_host <- function(.name, ..., deparse.level = deparse_level_in(parent.frame(2))) {
  on_host_with(.name, c(label_parts(list(...), substitute(list(...)), deparse.level), deparse.level = 0))
}

# Names each untagged vector after its expression in `call`.
label_parts <- function(parts, call, level) {
  expressions <- as.list(call)[-1]
  labels <- names_or_blanks(parts)
  wanted <- !nzchar(labels) & lengths(lapply(parts, dim)) != 2
  wanted <- wanted & (level == 2 | level == 1 & vapply(expressions, is.name, NA))
  labels[wanted] <- vapply(expressions[wanted], short_label, "")
  stats::setNames(parts, labels)
}

short_label <- function(expression) {
  text <- deparse1(expression)
  if (is.name(expression) || nchar(text) <= 10) text else paste0(substr(text, 1, 10), "...")
}
