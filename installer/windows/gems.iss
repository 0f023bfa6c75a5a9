; The Windows installer, for Inno Setup 6.3 or newer. installer/build.py defines Version and Bundle.

[Setup]
AppId=gems-app
AppName=GEMS
AppVersion={#Version}
DefaultDirName={autopf}\GEMS
DisableProgramGroupPage=yes
; Many users are not administrators of their computers.
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
UninstallDisplayIcon={app}\gems-gui.exe
SolidCompression=yes
WizardStyle=modern

[Tasks]
Name: "desktopicon"; Description: "{cm:CreateDesktopIcon}"; Flags: unchecked

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Bundle}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion
Source: "{#Bundle}\_internal\THIRD-PARTY-NOTICES.txt"; DestDir: "{app}"; Flags: ignoreversion

[Icons]
Name: "{autoprograms}\GEMS"; Filename: "{app}\gems-gui.exe"
Name: "{autodesktop}\GEMS"; Filename: "{app}\gems-gui.exe"; Tasks: desktopicon

[Registry]
Root: HKA; Subkey: "Software\Classes\.gemsstudy"; ValueType: string; ValueData: "GEMS.Study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\GEMS.Study"; ValueType: string; ValueData: "GEMS study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\GEMS.Study\DefaultIcon"; ValueType: string; ValueData: "{app}\gems-gui.exe,0"
Root: HKA; Subkey: "Software\Classes\GEMS.Study\shell\open\command"; ValueType: string; ValueData: """{app}\gems-gui.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.gemsmodel"; ValueType: string; ValueData: "GEMS.Model"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\GEMS.Model"; ValueType: string; ValueData: "GEMS model"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\GEMS.Model\DefaultIcon"; ValueType: string; ValueData: "{app}\gems-gui.exe,0"
Root: HKA; Subkey: "Software\Classes\GEMS.Model\shell\open\command"; ValueType: string; ValueData: """{app}\gems-gui.exe"" ""%1"""

[Run]
Filename: "{app}\gems-gui.exe"; Description: "{cm:LaunchProgram,GEMS}"; Flags: nowait postinstall skipifsilent
