\name{silvics_forest}
\alias{silvics_forest}
\alias{silvics_importance}
\alias{predict.silvics_model}
\alias{silvics_save}
\alias{silvics_load}
\title{Fit, measure, predict and save a forest}
\description{
A forest holds its training data, which the importance measures need, and survives \code{saveRDS}.
\code{silvics_save} writes a model file without the data, which the command line and Python open too.
}
\usage{
silvics_forest(x = formula, data = NULL, ..., y = NULL, formula = NULL, test = NULL)
silvics_importance(forest, measure = NULL, ...)
\method{predict}{silvics_model}(object, newdata = NULL, type = c("response", "prob", "rate"),
  threads = NULL, ...)
silvics_save(forest, file)
silvics_load(file)
}
\arguments{
\item{x, formula}{A formula, which may have \code{offset(log(exposure))}, or a data frame or matrix.}
\item{data}{The formula's data frame, or else the target.}
\item{y}{The target.}
\item{test}{A data frame with the target, or a list of predictors and target, on which to score and
measure in place of the OOB rows. \code{silvics_importance} takes it too.}
\item{...}{For a fit: \code{task}, \code{positive}, \code{drop}, \code{categorical}, \code{weight},
\code{class_weight}, \code{exposure}, \code{cluster}, \code{cluster_on}, \code{cluster_runs},
\code{cluster_copies}, \code{time}, \code{gap}, \code{coords}, \code{merge_spellings},
\code{trees}, \code{mtry}, \code{min_leaf},
\code{min_split}, \code{max_depth}, \code{level_penalty}, \code{sample_fraction},
 \code{no_replace}, \code{balance},
\code{like}, \code{seed} and \code{threads}. The seed is 1 by default, and \code{seed = NULL} draws one
from R's generator. For importance: \code{loss}, \code{group} (a named list), \code{repeats},
\code{threshold}, \code{per_class} and \code{monte_carlo}.}
\item{forest, object}{A fitted forest.}
\item{measure}{One or more of \code{"impurity"}, \code{"impurity_corrected"}, \code{"permutation"},
\code{"permutation_per_tree"}, \code{"conditional"}, \code{"drop_column"}, \code{"linear_aic"} and
\code{"min_depth"}. The default is \code{"permutation"}.}
\item{newdata}{Rows to predict. Without it, the OOB predictions of the training rows.}
\item{type}{A number, expected count or class; class probabilities; or the rate per unit of exposure.}
\item{threads}{By default, every core.}
\item{file}{A model file. \code{silvics_load} also opens results saved as JSON.}
}
\value{A forest, results, predictions, the file's name, and a model or results.}
\examples{
forest <- silvics_forest(Species ~ ., iris, threads = 2)
silvics_importance(forest, c("permutation", "conditional"))
file <- silvics_save(forest, tempfile())
head(predict(silvics_load(file), iris, type = "prob", threads = 2))
}
