// Sphinx's own weights, except that a term's entry in the glossary comes before everything else.
var Scorer = {
  score: ([page, title, anchor, , score]) => {
    const asked = new URLSearchParams(location.search).get("q").trim().toLowerCase();
    if (page !== "docs/glossary" || !anchor) return score;
    return score + (title.toLowerCase().split(" > ").pop() === asked ? 200 : 100);
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
