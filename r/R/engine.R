# Calls into Rust.

# Does one job in Rust, and raises a condition if it fails.
engine <- function(job, ...) {
  interrupt <- NULL
  # Rust calls this ten times a second, and stops if it returns TRUE.
  poll <- function(line) {
    tryCatch(
      {
        show_progress(line)
        FALSE
      },
      interrupt = function(condition) {
        interrupt <<- condition
        TRUE
      }
    )
  }
  arguments <- list(...)
  answer <- tryCatch(
    suspendInterrupts(.Call(C_engine, job, arguments, poll)),
    # Only R's own errors arrive here, such as a lack of memory.
    error = function(error) refuse(conditionMessage(error))
  )
  if (!is.null(interrupt)) {
    signalCondition(interrupt)
    invokeRestart("abort")
  }
  if (inherits(answer, "silvics_failure")) {
    class <- if (answer$is_bug) "silvics_internal_error" else "silvics_error"
    stop(errorCondition(answer$message, class = class))
  }
  answer
}

show_progress <- function(line) {
  if (interactive() && nzchar(line)) {
    cat(line, file = stderr())
  }
  # R hears an interrupt only while R code runs, and this short sleep gives it the chance.
  allowInterrupts(Sys.sleep(1e-4))
}

# Stops with an error about the user's input.
refuse <- function(...) {
  stop(errorCondition(paste0(...), class = "silvics_error"))
}

warn <- function(messages) {
  for (message in messages) {
    warning(message, call. = FALSE)
  }
}

# Rust takes UTF-8 only, and would read anything else as an empty string.
as_utf8 <- function(text) {
  converted <- ifelse(
    Encoding(text) == "unknown" & validUTF8(text) & !l10n_info()$`Latin-1`,
    `Encoding<-`(text, "UTF-8"),
    enc2utf8(text)
  )
  if (!all(validUTF8(as.character(converted)))) {
    refuse("some text is not valid in its encoding; convert it with iconv()")
  }
  as.character(converted)
}

as_options <- function(options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse("every option needs its name")
  }
  # Unlike other options, a seed of NULL is not the default but a draw from R's generator.
  if ("seed" %in% names(options) && is.null(options[["seed"]])) {
    options$seed <- sample.int(.Machine$integer.max, 1)
  }
  if (!is.null(options[["class_weight"]])) {
    options$class_weight <- as.list(options$class_weight)
  }
  if (!is.null(options[["positive"]])) {
    options$positive <- as.character(options$positive)
  }
  rapply(options, as_utf8, classes = "character", how = "replace")
}

# Separates the options of the fit from those of the importance measures.
split_options <- function(options) {
  options <- as_options(options)
  is_measure <- names(options) %in% engine("importance_options")
  list(fit = options[!is_measure], measures = options[is_measure])
}
