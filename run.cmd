@echo off
rem The same as ./run, for Windows. This file only finds a Python: the rest is in scripts\run.py.
setlocal
set "script=%~dp0scripts\run.py"

set python="%~dp0.course-env\Scripts\python.exe"
if exist %python% %python% -I "%script%" --suits >nul 2>nul && goto found
for %%P in ("py -3.12" "python" "py -3") do (
    set "python=%%~P"
    %%~P -I "%script%" --suits >nul 2>nul && goto found
)
echo Install Python 3.11 or later from https://www.python.org/downloads/, then try again. 1>&2
exit /b 1

:found
%python% -I "%script%" %*
exit /b %errorlevel%
