# Returns a function that shows a line of progress, once a run has lasted a while. NULL ends the line.
progress_meter <- function(label, enabled = interactive(), delay = 2) {
  due <- proc.time()[["elapsed"]] + delay
  shown <- FALSE
  function(text) {
    if (enabled && proc.time()[["elapsed"]] >= due && !is.null(text)) {
      message("\r", label, " ", text, "   ", appendLF = FALSE)
      due <<- proc.time()[["elapsed"]] + 0.25
      shown <<- TRUE
    } else if (shown && is.null(text)) {
      message()
    }
  }
}

percent_text <- function(share) paste0(floor(100 * share), "%")
