# A trial is a case in one size, shape and type. Trials that share their inputs make a group.

# Short calls are timed several at a time, which the clock can resolve.
calls_at_a_time <- function(trial) if (trial$queued) 200 else if (trial$size == "small") 10 else 1

# The seconds after which a slow call is not repeated.
patience_with <- function(trial) if (trial$size == "fixed") 0.5 else 0.05

trials_of <- function(case) {
  variants <- expand.grid(size = case$sizes, shape = case$shapes, type = case$types, stringsAsFactors = FALSE)
  lapply(seq_len(nrow(variants)), function(k) {
    trial <- c(case, variants[k, ])
    traits <- c(trial$size, if (length(case$shapes) > 1) trial$shape, trial$type, if (case$queued) "queued")
    trial$label <- if (trial$size == "fixed") case$name else sprintf("%s [%s]", case$name, toString(traits))
    trial$group <- paste(trial$size, trial$shape, trial$type, if (!is.null(case$inputs)) case$name)
    trial
  })
}

# In groups, those whose label matches `pattern`.
select_trials <- function(cases, pattern) {
  trials <- do.call(c, lapply(cases, trials_of))
  names(trials) <- vapply(trials, `[[`, "", "label")
  trials <- trials[grepl(pattern, names(trials))]
  if (length(trials) == 0) stop("no case matches '", pattern, "'")
  unname(split(trials, vapply(trials, `[[`, "", "group")))
}

inputs_of <- function(trial, inputs) c(trial$inputs, inputs[setdiff(names(inputs), names(trial$inputs))])

# An environment that makes each input at its first use, with the same values each time.
group_frame <- function(trial, inputs, seed) {
  frame <- list2env(c(draw_extents(seed, trial$size, trial$shape), type = trial$type), parent = trial$home)
  inputs <- inputs_of(trial, inputs)
  make <- function(k) {
    set.seed(seed + k)
    eval(inputs[[k]]$make, frame)
  }
  lapply(seq_along(inputs), function(k) delayedAssign(names(inputs)[[k]], make(k), assign.env = frame))
  frame
}

inputs_named_in <- function(call, trial, inputs) intersect(all.vars(call), names(inputs_of(trial, inputs)))

# A child of `frame` with its own copy of each input that the trial may write.
trial_frame <- function(trial, inputs, frame) {
  used <- inputs_of(trial, inputs)[inputs_named_in(trial$call, trial, inputs)]
  written <- names(Filter(function(input) input$written, used))
  list2env(lapply(mget(written, frame), function(x) gpusync(x * 1L)), parent = frame)
}

# The value of an assignment, for our purpose, is its target.
with_result <- function(call) {
  if (is.call(call) && identical(call[[1]], quote(`<-`))) call("{", call, call[[2]][[2]]) else call
}

timed_code <- function(trial) {
  call <- with_result(trial$call)
  count <- calls_at_a_time(trial)
  if (trial$queued) {
    return(bquote({
      for (. in seq_len(.(count))) out <- .(call)
      gpusync(out)
    }))
  }
  bquote(for (. in seq_len(.(count))) gpusync(.(call)))
}
