// The peer's side of BenchmarkBesidePlaywright: node playwright.js BROWSER text|picture URL...
const { chromium } = require("playwright-core");
const [executablePath, job, ...addresses] = process.argv.slice(2);

(async () => {
  const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"] });
  const context = await browser.newContext({ viewport: { width: 1024, height: 600 } });
  const worker = async () => {
    for (let address; (address = addresses.pop()); ) {
      const page = await context.newPage();
      await page.goto(address, { waitUntil: job === "text" ? "networkidle" : "load" });
      if (job === "picture") await page.screenshot({ type: "jpeg", quality: 75 });
      else if (!(await page.content()).includes("Late price")) throw new Error("the late text is missing");
      await page.close();
    }
  };
  await Promise.all([worker(), worker(), worker(), worker()]);
  await browser.close();
})();
