"""How well the planner tells small talk from requests: each of its examples is judged by a classifier that lacks it.

python benchmarks/small_talk.py
"""

from statistics import mean

from workbench.planner.small_talk import Classifier, examples
from workbench.routing.encoder import load_encoder
from workbench.routing.model_files import ENGLISH_MODEL, MULTILINGUAL_MODEL
from workbench.routing.scoring import mostly_chinese

FOLDS = 10

for language, model in (("English", ENGLISH_MODEL), ("Chinese", MULTILINGUAL_MODEL)):
    labelled = [each for each in examples() if mostly_chinese(each[0]) == (language == "Chinese")]
    for encoder in (load_encoder(model), None):
        taken = {True: [], False: []}
        for fold in range(FOLDS):
            classifier = Classifier([each for number, each in enumerate(labelled) if number % FOLDS != fold], encoder)
            for text, kind in labelled[fold::FOLDS]:
                taken[kind != "request"].append(classifier.kind_of(text) != "request")
        print(
            f"{language}, {'with' if encoder else 'no'} model: {mean(taken[True]):.0%} of {len(taken[True])} clauses "
            f"of talk known; {mean(taken[False]):.0%} of {len(taken[False])} requests taken for talk"
        )
