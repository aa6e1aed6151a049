"""Headless Chromium."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from rig.process import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--lang=en-US"]


class Browser:
    def __init__(self, rig):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in [*FLAGS, f"--user-data-dir={rig.subfolder('chromium')}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        self.driver = webdriver.Chrome(options=options,
                                       service=Service(shutil.which("chromedriver")))
        rig.callback(self.driver.quit)
        self.downloads = rig.subfolder("downloads")
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {
            "behavior": "allow", "downloadPath": str(self.downloads)})

    def emulate(self, width=1280, height=900, theme="light", zone="UTC"):
        self.driver.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": zone})
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})

    def open(self, url):
        self.driver.get(url)
        wait_for(lambda: self.texts("h1"), "a heading")

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def click_link(self, text):
        self.driver.find_element(By.PARTIAL_LINK_TEXT, text).click()

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)",
            selector)

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focused(self):
        return self.driver.switch_to.active_element

    def point_at(self, selector):
        webdriver.ActionChains(self.driver, duration=0).move_to_element(
            self.find(selector)).perform()

    def _wait(self, selector, condition, what):
        try:
            wait_for(lambda: condition(self.texts(selector)), f"{selector} to {what}")
        except AssertionError as error:
            raise AssertionError(error, self.texts(selector)) from None

    def wait_for_texts(self, selector, expected):
        self._wait(selector, lambda texts: texts == expected, f"read {expected}")

    def wait_for_text(self, selector, part):
        self._wait(selector, lambda texts: part in "".join(texts), f"have {part!r}")

    def console(self):
        """The warnings and errors since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] in ("WARNING", "SEVERE")]
