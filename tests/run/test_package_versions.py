"""The versions of the Python packages that a generator imports."""

import sys
import zipfile

from running import assert_ok, write

GENERATOR = """import sys, stated, plain, yamlish, single, space.inner.deep, debian, local, zipped
open(sys.argv[1], "w").write("void f(void) {}")
"""
INSTALLED = {
    "stated/__init__.py": "__version__ = '1.0+g123'",
    "stated-1.0.dist-info/RECORD": "stated/__init__.py,,\n",
    "plain/__init__.py": "",
    "plain-2.0.dist-info/RECORD": "plain/__init__.py,,\n",
    "a_plain_plugin-9.0.dist-info/RECORD": "plain_plugin/__init__.py,,\n",
    "yamlish/__init__.py": "",
    "Other_Name-3.0.post1.dist-info/RECORD": "bin/tool,,\nyamlish/__init__.py,,\n",
    "single.py": "",
    "single-4.0.dist-info/RECORD": "single.py,,\n",
    "space/inner/__init__.py": "",
    "space/inner/deep.py": "",
    "space_inner-5.0.dist-info/RECORD": "space/inner/__init__.py,,\n",
    "debian/__init__.py": "",
    "python_debian-6.0.egg-info/top_level.txt": "debian\n",
    "local-7.0.dist-info/RECORD": "local.py,,\n",
}


def test_a_package_without_a_version_has_that_of_the_distribution_that_installed_it(bench):
    site = write(bench.folder / "site", INSTALLED)
    with zipfile.ZipFile(bench.folder / "modules.zip", "w") as archive:
        archive.writestr("zipped.py", "")
    kernel = {"name": "f", "generate": [sys.executable, "gen.py", "{out}/f.c"], "source": "{out}/f.c"}
    env = {"PYTHONPATH": f"{site}:{archive.filename}"}
    suite = bench.suite({"gen.py": GENERATOR, "local.py": ""}, kernel, env=env)

    def versions(is_built):
        case = bench.measure(suite)["f"]
        assert_ok(case, checked=False)
        assert ("build_time" in case["metrics"]) == is_built
        tools = case["toolchain"].items()
        return {name: tool["version"] for name, tool in tools if tool.get("path", "").startswith(str(bench.folder))}

    expected = {"stated": "1.0+g123", "plain": "2.0", "yamlish": "3.0.post1", "single": "4.0", "space.inner": "5.0"}
    expected["debian"] = "6.0"
    assert versions(is_built=True) == expected
    write(suite, {"run.json": "{}"})
    assert versions(is_built=False) == expected
    (site / "plain-2.0.dist-info").rename(site / "plain-2.1.dist-info")
    assert bench.measure(suite)["f"]["toolchain"]["plain"]["version"] == "2.1"
