# Runs the suite as a user sees the package, attached, and ends with a count. Run it in tests/.
filter <- commandArgs(TRUE)[1]
results <- as.data.frame(testthat::test_dir(
  "testthat",
  filter = if (isTRUE(nzchar(filter, keepNA = TRUE))) filter,
  env = new.env(parent = globalenv()),
  reporter = testthat::SummaryReporter$new(show_praise = FALSE, max_reports = 60, omit_dots = TRUE),
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error | results$warning > 0
cat(sprintf(
  "\n%d passed, %d failed%s\n", sum(!failed & !results$skipped), sum(failed),
  if (any(results$skipped)) sprintf(", %d skipped", sum(results$skipped)) else ""
))
quit(status = any(failed))
