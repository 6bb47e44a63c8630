# Results: lists shaped like the JSON, which they carry along for Rust to render.

as_document <- function(json, class, ...) {
  structure(engine("parse", json = json), json = json, ..., class = c(class, "silvics_document"))
}

as_results <- function(json) {
  as_document(json, "silvics_results")
}

as_rendered <- function(forms, class) {
  as_document(forms[1], class, screen = forms[2], html = forms[3])
}

silvics_json <- function(x) {
  if (!inherits(x, "silvics_document")) {
    refuse("give a result of silvics")
  }
  attr(x, "json")
}

render <- function(x, form) {
  known <- attr(x, form, exact = TRUE)
  if (is.null(known)) engine("render", json = silvics_json(x), form = form) else known
}

silvics_compare <- function(a, b) {
  json <- function(x) silvics_json(if (is.character(x)) silvics_load(x) else x)
  as_rendered(engine("compare", a = json(a), b = json(b)), "silvics_comparison")
}

silvics_sweep <- function(..., threads = NULL) {
  as_rendered(engine("sweep", options = as_options(list(...)), threads = threads), "silvics_sweep")
}

silvics_html <- function(x, file = NULL) {
  page <- structure(render(x, "html"), class = "silvics_html")
  if (is.null(file)) {
    return(page)
  }
  writeBin(charToRaw(page), file)
  invisible(file)
}

print.silvics_html <- function(x, ...) {
  file <- tempfile(fileext = ".html")
  writeBin(charToRaw(x), file)
  if (interactive()) {
    getOption("viewer", utils::browseURL)(file)
  } else {
    cat(file, "\n")
  }
  invisible(x)
}

# In a frame of its own, the report's styles cannot touch the document's.
knit_print.silvics_html <- function(x, ...) { # nolint: object_name_linter.
  signs <- c("&" = "&amp;", "\"" = "&quot;", "<" = "&lt;", "\n" = " ")
  page <- Reduce(
    function(text, sign) gsub(sign, signs[[sign]], text, fixed = TRUE),
    names(signs),
    unclass(x)
  )
  frame <- '<iframe title="silvics report" style="width: 100%; height: 720px; border: 0" srcdoc="'
  knitr::asis_output(paste0("\n```{=html}\n", frame, page, "\"></iframe>\n```\n"))
}

print.silvics_document <- function(x, ...) {
  cat(render(x, "screen"))
  invisible(x)
}

summary.silvics_results <- function(object, ...) {
  structure(list(), screen = render(object, "all"), class = "silvics_document")
}

# A row for each of `records`, with a column for each field of `blank`, which also gives the types.
as_table <- function(records, blank) {
  column <- function(name, none) {
    cell <- function(record) {
      if (length(record[[name]]) == 0 || anyNA(record[[name]])) {
        none
      } else if (is.character(none)) {
        paste(record[[name]], collapse = " + ")
      } else {
        record[[name]]
      }
    }
    vapply(records, cell, none, USE.NAMES = FALSE)
  }
  as.data.frame(Map(column, names(blank), blank))
}

# nolint start: object_name_linter.
as.data.frame.silvics_results <- function(x, row.names = NULL, optional = FALSE, ..., what = NULL) {
  default <- if (is.null(x[["importance"]])) "performance" else "importance"
  text <- NA_character_
  number <- NA_real_
  switch(
    match.arg(c(what, default)[1], c("importance", "performance", "findings")),
    findings = as_table(
      x[["findings"]],
      list(kind = text, severity = text, predictors = text, message = text, command = text)
    ),
    performance = cbind(
      metric = names(x$performance),
      as_table(
        x$performance,
        list(value = number, se = number, baseline = number, better = text, skill = number)
      )
    ),
    importance = {
      flatten <- function(entry) {
        lapply(entry$values, function(value) {
          c(
            list(
              measure = entry$measure,
              loss = entry$loss,
              predictor = if (is.null(value[["group"]])) value$predictors else value$group
            ),
            value
          )
        })
      }
      blank <- list(
        measure = text,
        loss = text,
        predictor = text,
        value = number,
        se = number,
        mc_se = number,
        share = number,
        rank = number
      )
      as_table(unlist(lapply(x[["importance"]], flatten), recursive = FALSE), blank)
    }
  )
}

as.data.frame.silvics_comparison <- function(x, row.names = NULL, optional = FALSE, ...) {
  as_table(x$differences, list(what = "", a = "", b = "", breaks_comparability = NA))
}

as.data.frame.silvics_sweep <- function(x, row.names = NULL, optional = FALSE, ...) {
  blank <- list(
    correlation = 0,
    measure = "",
    predictor = "",
    mean = NA_real_,
    sd = NA_real_,
    datasets = 0,
    limit = NA_real_
  )
  as_table(x$rows, blank)
}
# nolint end
