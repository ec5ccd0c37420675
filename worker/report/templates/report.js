// Each option of a list names a panel, and only the chosen one shows.
for (const list of document.querySelectorAll("select")) {
  list.addEventListener("change", () => {
    for (const option of list.options) document.getElementById(option.value).hidden = !option.selected;
  });
}

// The topic map is a second way to work the list of topics.
const topics = document.getElementById("topic-choice");
for (const option of topics?.options ?? []) {
  const circle = document.getElementById(option.value.replace("topic", "circle"));
  const mark = () => circle.classList.toggle("chosen", option.selected);
  mark();
  topics.addEventListener("change", mark);
  circle.addEventListener("click", () => {
    option.selected = true;
    topics.dispatchEvent(new Event("change"));
  });
}

// Long texts are folded here and not in the style sheet, so that without scripts they show in full.
for (const text of document.querySelectorAll(".text")) {
  const toggle = () => text.classList.toggle("folded");
  toggle();
  text.addEventListener("click", () => getSelection().isCollapsed && toggle());
  text.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
}
