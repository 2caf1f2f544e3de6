// The top of every page. Only the first page holds the time of the report itself.
"use strict";
document.getElementById("as-of").textContent = `As of ${document.getElementById("as-of-data").data} UTC`;

// Some pages keep what they show in their address, which following this link would lose.
document.querySelector(".skip").onclick = (event) => {
  event.preventDefault();
  document.getElementById("main").focus();
};
