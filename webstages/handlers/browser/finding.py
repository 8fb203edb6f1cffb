"""Where Chromium or Chrome is installed."""

import os
import shutil
import sys

# The headless shell comes first, since it takes a third of the CPU and half of the memory.
_PLACES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "/usr/bin/chromium-headless-shell",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "~/Applications/Chromium.app/Contents/MacOS/Chromium",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_browser(given: str | None) -> str:
    if sys.platform not in ("linux", "darwin"):
        raise ValueError(
            f"The setting browser works on Linux and macOS, and this is {sys.platform}. "
            "Set browser to off, or run under WSL or in a Linux container."
        )
    for place in [given] if given else _PLACES:
        if found := shutil.which(os.path.expanduser(place)):
            return os.path.abspath(found)
    if given:
        raise ValueError(
            f"browser_path is not a program that can be run: {given!r}. Give the path of "
            "Chromium's or Chrome's executable, or set browser to off."
        )
    raise ValueError(
        "The setting browser needs Chromium or Chrome, and neither was found. Install one (on "
        "Debian: apt install chromium-headless-shell), set browser_path, or set browser to off."
    )
