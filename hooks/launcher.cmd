@echo off
rem Agents start crumbs through this file, so their settings survive an upgrade. `crumbs install` rewrites it.
if not exist "@python@" goto gone
if not exist "@program@" goto gone
"@python@" -I -S "@program@" %*
exit /b %errorlevel%

:gone
rem A hook that fails can block its host.
if "%~1" == "hook" exit /b 0
if "%~1 %~3" == "--home hook" exit /b 0
echo crumbs: "@python@" or "@program@" is gone; install crumbs again, then run: crumbs doctor --fix 1>&2
exit /b 1
