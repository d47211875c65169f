function answerBlock({ label, yaml }) {
  return el("div", {}, el("div", {}, label.replace("…", ", for example")), el("div", { class: "copyable" }, el("pre", {}, yaml), copyButton(yaml)));
}

function pointCard(point, position, all) {
  const ids = point.in.filter((id) => loadsById.has(id));
  return findingCard(point, position, all, [ids.length ? ["In ", loadLinks(ids)] : `In ${point.in.join(", ")}`]);
}

function questionView({ params }) {
  const question = index.questions[Number(params.get("n")) - 1];
  if (!question) return el("h1", {}, "This report has no such question");
  const step = (by, label) => index.questions[question.number - 1 + by] && el("a", { href: `#question?n=${question.number + by}` }, label);
  return [
    el("div", { class: "neighbours" }, step(-1, "‹ Previous"), step(1, "Next ›")),
    intro(question.question, "Holds up ", holdsLink(question), question.frees > 0 && `; for ${question.frees}, nothing else does`, "."),
    describe(question.code),
    el("h2", {}, "How to answer"),
    el("p", {}, "Open the project with ", el("code", {}, "scd2hive PATH"), " and press ", el("kbd", {}, "a"),
      question.answers.length ? ", or put what is true into scd2hive.yaml." : ".",
      question.can_accept ? " On the screens, you can also judge the findings and accept them together." : " These findings cannot be accepted."),
    el("div", { class: "leads" }, question.answers.map(answerBlock)),
    el("h2", {}, "Evidence"), question.points.map(pointCard),
  ];
}

// A job that could not be read has no row among the loads.
function holdsLink({ number, holds, loads, jobs }) {
  return [...loads, ...jobs].every((id) => loadsById.has(id)) ? el("a", { href: `#loads?question=${number}` }, holds) : holds;
}

const answerKind = (question) => (question.answers.length ? "a fact" : question.can_accept ? "a judgement" : "a repair");

const questionsView = (route) => [
  intro("Questions", "The open findings, grouped by what one answer would settle. Facts come first, since each changes the translation everywhere, and may settle others."),
  dataTable({
    rows: index.questions, noun: "questions", order: "No.", facets: [{ name: "needs", values: (question) => [answerKind(question)] }],
    columns: [
      { title: "No.", class: "number", text: (question) => question.number, rank: (question) => question.number },
      {
        title: "Question", class: "wide", text: (question) => `${question.question} ${question.code} ${question.subject}`,
        cell: (question) => [el("a", { href: `#question?n=${question.number}` }, question.question), el("div", { class: "place" }, question.code)],
      },
      { title: "Needs", text: answerKind },
      { title: "Holds up", text: (question) => question.holds, rank: (question) => question.loads.length + question.jobs.length, cell: holdsLink },
    ],
  }, route),
];
