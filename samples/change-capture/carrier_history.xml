<?xml version="1.0" encoding="UTF-8"?>
<DSExport>
   <Header CharacterSet="CP1252" ExportingTool="IBM InfoSphere DataStage Export" ServerName="ETL-ENGINE-01" ServerVersion="11.7"/>
   <TableDefinitions>
      <Record Identifier="Database\Sample\MART.CARRIER_HIST" Type="MetaTable" Readonly="0">
         <Collection Name="Columns" Type="MetaColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">1</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">1</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_TO</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">ACTIVE</Property>
               <Property Name="SqlType">1</Property>
               <Property Name="Precision">1</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">1</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
   </TableDefinitions>
   <Job Identifier="carrier_history" DateModified="2024-01-15" TimeModified="09.30.00">
      <Record Identifier="ROOT" Type="JobDefn" Readonly="0">
         <Property Name="Name">carrier_history</Property>
         <Property Name="Container">V0</Property>
         <Property Name="JobType">3</Property>
         <Property Name="Category">\Jobs</Property>
         <Collection Name="Parameters" Type="Parameters">
            <SubRecord>
               <Property Name="Name">pRunDate</Property>
               <Property Name="Prompt">pRunDate</Property>
               <Property Name="ParamType">6</Property>
               <Property Name="ParamLength">0</Property>
               <Property Name="ParamScale">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0" Type="ContainerView" Readonly="0">
         <Property Name="Name">Job</Property>
         <Property Name="StageList">V0S0|V0S1|V0S2|V0S3|V0S4|V0S5|V0S6|V0S7|V0S8</Property>
      </Record>
      <Record Identifier="V0S0" Type="CustomStage" Readonly="0">
         <Property Name="Name">active_rows</Property>
         <Property Name="OutputPins">V0S0P1</Property>
         <Property Name="StageType">OracleConnectorPX</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">Username</Property>
               <Property Name="Value">/Connection/Username</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">Password</Property>
               <Property Name="Value">/Connection/Password</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">XMLProperties</Property>
               <Property Name="Value">&lt;?xml version=&#39;1.0&#39; encoding=&#39;UTF-16&#39;?&gt;&lt;Properties version=&#39;1.1&#39;&gt;&lt;Common&gt;&lt;Context modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[1]]&gt;&lt;/Context&gt;&lt;/Common&gt;&lt;Connection&gt;&lt;Server modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[SAMPLEDB]]&gt;&lt;/Server&gt;&lt;Username modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[sample_login]]&gt;&lt;/Username&gt;&lt;Password modified=&#39;1&#39; type=&#39;protectedstring&#39;&gt;&lt;![CDATA[{iisenc}c2FtcGxlLW9ubHk=]]&gt;&lt;/Password&gt;&lt;/Connection&gt;&lt;Usage&gt;&lt;GenerateSQL modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/GenerateSQL&gt;&lt;SQL&gt;&lt;SelectStatement modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[SELECT CARRIER_CODE, VALID_FROM, CARRIER_NAME, RATING FROM MART.CARRIER_HIST WHERE ACTIVE = &#39;Y&#39;]]&gt;&lt;ReadFromFileSelect modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/ReadFromFileSelect&gt;&lt;/SelectStatement&gt;&lt;/SQL&gt;&lt;BeforeAfter modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/BeforeAfter&gt;&lt;/Usage&gt;&lt;/Properties &gt;</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S0P1" Type="CustomOutput" Readonly="0">
         <Property Name="Name">active</Property>
         <Property Name="Partner">V0S3|V0S3P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S1" Type="CustomStage" Readonly="0">
         <Property Name="Name">carriers</Property>
         <Property Name="OutputPins">V0S1P1</Property>
         <Property Name="StageType">OracleConnectorPX</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">Username</Property>
               <Property Name="Value">/Connection/Username</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">Password</Property>
               <Property Name="Value">/Connection/Password</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">XMLProperties</Property>
               <Property Name="Value">&lt;?xml version=&#39;1.0&#39; encoding=&#39;UTF-16&#39;?&gt;&lt;Properties version=&#39;1.1&#39;&gt;&lt;Common&gt;&lt;Context modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[1]]&gt;&lt;/Context&gt;&lt;/Common&gt;&lt;Connection&gt;&lt;Server modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[SAMPLEDB]]&gt;&lt;/Server&gt;&lt;Username modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[sample_login]]&gt;&lt;/Username&gt;&lt;Password modified=&#39;1&#39; type=&#39;protectedstring&#39;&gt;&lt;![CDATA[{iisenc}c2FtcGxlLW9ubHk=]]&gt;&lt;/Password&gt;&lt;/Connection&gt;&lt;Usage&gt;&lt;GenerateSQL modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[1]]&gt;&lt;/GenerateSQL&gt;&lt;TableName modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[FREIGHT.CARRIER]]&gt;&lt;TableScope modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/TableScope&gt;&lt;/TableName&gt;&lt;SQL&gt;&lt;/SQL&gt;&lt;BeforeAfter modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/BeforeAfter&gt;&lt;/Usage&gt;&lt;/Properties &gt;</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S1P1" Type="CustomOutput" Readonly="0">
         <Property Name="Name">after</Property>
         <Property Name="Partner">V0S2|V0S2P2</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Group">0</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S2" Type="CustomStage" Readonly="0">
         <Property Name="Name">cdc_carrier</Property>
         <Property Name="InputPins">V0S2P1|V0S2P2</Property>
         <Property Name="OutputPins">V0S2P3</Property>
         <Property Name="StageType">PxChangeCapture</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">key</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)key\(2)CARRIER_CODE\(2)0\(1)\(3)\(3)asc\desc\(2)asc\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">value</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)value\(2)CARRIER_NAME\(2)0\(1)\(3)value\(2)RATING\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">keepCopy\dropCopy</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)keepCopy\dropCopy\(2)dropCopy\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">keepDelete\dropDelete</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)keepDelete\dropDelete\(2)keepDelete\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">keepEdit\dropEdit</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)keepEdit\dropEdit\(2)keepEdit\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">keepInsert\dropInsert</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)keepInsert\dropInsert\(2)keepInsert\(2)0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S2P1" Type="CustomInput" Readonly="0">
         <Property Name="Name">before</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S3|V0S3P2</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S2P2" Type="CustomInput" Readonly="0">
         <Property Name="Name">after</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S1|V0S1P1</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S2P3" Type="CustomOutput" Readonly="0">
         <Property Name="Name">changes</Property>
         <Property Name="Partner">V0S8|V0S8P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">after.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">after.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">after.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">after.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">after.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">after.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CHANGE_CODE</Property>
               <Property Name="SqlType">-6</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">ChangeCode()</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">ChangeCode()</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S3" Type="CustomStage" Readonly="0">
         <Property Name="Name">cpy_active</Property>
         <Property Name="InputPins">V0S3P1</Property>
         <Property Name="OutputPins">V0S3P2|V0S3P3</Property>
         <Property Name="StageType">PxCopy</Property>
      </Record>
      <Record Identifier="V0S3P1" Type="CustomInput" Readonly="0">
         <Property Name="Name">active</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S0|V0S0P1</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S3P2" Type="CustomOutput" Readonly="0">
         <Property Name="Name">before</Property>
         <Property Name="Partner">V0S2|V0S2P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">active.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">active.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">active.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S3P3" Type="CustomOutput" Readonly="0">
         <Property Name="Name">old</Property>
         <Property Name="Partner">V0S6|V0S6P2</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">active.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">active.VALID_FROM</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.VALID_FROM</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">active.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">active.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">active.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S4" Type="CustomStage" Readonly="0">
         <Property Name="Name">fnl_rows</Property>
         <Property Name="InputPins">V0S4P1|V0S4P2</Property>
         <Property Name="OutputPins">V0S4P3</Property>
         <Property Name="StageType">PxFunnel</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">operator</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)operator\(2)funnel\(2)0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S4P1" Type="CustomInput" Readonly="0">
         <Property Name="Name">closed</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S7|V0S7P2</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S4P2" Type="CustomInput" Readonly="0">
         <Property Name="Name">opened</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S8|V0S8P3</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S4P3" Type="CustomOutput" Readonly="0">
         <Property Name="Name">versions</Property>
         <Property Name="Partner">V0S5|V0S5P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">1</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">1</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">VALID_FROM</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">VALID_FROM</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_TO</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">VALID_TO</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">VALID_TO</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">ACTIVE</Property>
               <Property Name="SqlType">1</Property>
               <Property Name="Precision">1</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">1</Property>
               <Property Name="Derivation">ACTIVE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">ACTIVE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S5" Type="CustomStage" Readonly="0">
         <Property Name="Name">history</Property>
         <Property Name="InputPins">V0S5P1</Property>
         <Property Name="StageType">OracleConnectorPX</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">Username</Property>
               <Property Name="Value">/Connection/Username</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">Password</Property>
               <Property Name="Value">/Connection/Password</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">XMLProperties</Property>
               <Property Name="Value">&lt;?xml version=&#39;1.0&#39; encoding=&#39;UTF-16&#39;?&gt;&lt;Properties version=&#39;1.1&#39;&gt;&lt;Common&gt;&lt;Context modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[2]]&gt;&lt;/Context&gt;&lt;/Common&gt;&lt;Connection&gt;&lt;Server modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[SAMPLEDB]]&gt;&lt;/Server&gt;&lt;Username modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[sample_login]]&gt;&lt;/Username&gt;&lt;Password modified=&#39;1&#39; type=&#39;protectedstring&#39;&gt;&lt;![CDATA[{iisenc}c2FtcGxlLW9ubHk=]]&gt;&lt;/Password&gt;&lt;/Connection&gt;&lt;Usage&gt;&lt;WriteMode modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[4]]&gt;&lt;/WriteMode&gt;&lt;GenerateSQL modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[1]]&gt;&lt;/GenerateSQL&gt;&lt;TableName modified=&#39;1&#39; type=&#39;string&#39;&gt;&lt;![CDATA[MART.CARRIER_HIST]]&gt;&lt;TableScope modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/TableScope&gt;&lt;/TableName&gt;&lt;SQL&gt;&lt;/SQL&gt;&lt;TableAction modified=&#39;1&#39; type=&#39;int&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/TableAction&gt;&lt;BeforeAfter modified=&#39;1&#39; type=&#39;bool&#39;&gt;&lt;![CDATA[0]]&gt;&lt;/BeforeAfter&gt;&lt;/Usage&gt;&lt;/Properties &gt;</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S5P1" Type="CustomInput" Readonly="0">
         <Property Name="Name">versions</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S4|V0S4P3</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S6" Type="CustomStage" Readonly="0">
         <Property Name="Name">jn_old</Property>
         <Property Name="InputPins">V0S6P1|V0S6P2</Property>
         <Property Name="OutputPins">V0S6P3</Property>
         <Property Name="StageType">PxJoin</Property>
         <Collection Name="Properties" Type="CustomProperty">
            <SubRecord>
               <Property Name="Name">operator</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)operator\(2)innerjoin\(2)0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">key</Property>
               <Property Name="Value">\(2)\(2)0\(1)\(3)key\(2)CARRIER_CODE\(2)0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S6P1" Type="CustomInput" Readonly="0">
         <Property Name="Name">ended</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S8|V0S8P2</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S6P2" Type="CustomInput" Readonly="0">
         <Property Name="Name">old</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="ConditionNotMet">fail</Property>
         <Property Name="LookupFail">fail</Property>
         <Property Name="Partner">V0S3|V0S3P3</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S6P3" Type="CustomOutput" Readonly="0">
         <Property Name="Name">to_close</Property>
         <Property Name="Partner">V0S7|V0S7P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">ended.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">ended.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">old.VALID_FROM</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">old.VALID_FROM</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">old.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">old.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">old.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">old.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S7" Type="TransformerStage" Readonly="0">
         <Property Name="Name">xfm_close</Property>
         <Property Name="InputPins">V0S7P1</Property>
         <Property Name="OutputPins">V0S7P2</Property>
         <Property Name="StageType">CTransformerStage</Property>
      </Record>
      <Record Identifier="V0S7P1" Type="TrxInput" Readonly="0">
         <Property Name="Name">to_close</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="Partner">V0S6|V0S6P3</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S7P2" Type="TrxOutput" Readonly="0">
         <Property Name="Name">closed</Property>
         <Property Name="Reject">0</Property>
         <Property Name="ErrorPin">0</Property>
         <Property Name="RowLimit">0</Property>
         <Property Name="Partner">V0S4|V0S4P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">to_close.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">to_close.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">to_close.VALID_FROM</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">to_close.VALID_FROM</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_TO</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">DateFromDaysSince(-1, pRunDate)</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">DateFromDaysSince(-1, pRunDate)</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">to_close.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">to_close.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">to_close.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">to_close.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">ACTIVE</Property>
               <Property Name="SqlType">1</Property>
               <Property Name="Precision">1</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">1</Property>
               <Property Name="Derivation">&#34;N&#34;</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">&#34;N&#34;</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S8" Type="TransformerStage" Readonly="0">
         <Property Name="Name">xfm_route</Property>
         <Property Name="InputPins">V0S8P1</Property>
         <Property Name="OutputPins">V0S8P2|V0S8P3</Property>
         <Property Name="StageType">CTransformerStage</Property>
      </Record>
      <Record Identifier="V0S8P1" Type="TrxInput" Readonly="0">
         <Property Name="Name">changes</Property>
         <Property Name="LinkType">1</Property>
         <Property Name="Partner">V0S2|V0S2P3</Property>
         <Collection Name="MetaBag" Type="MetaProperty">
            <SubRecord>
               <Property Name="Owner">APT</Property>
               <Property Name="Name">RTColumnProp</Property>
               <Property Name="Value">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S8P2" Type="TrxOutput" Readonly="0">
         <Property Name="Name">ended</Property>
         <Property Name="Constraint">changes.CHANGE_CODE = 2 Or changes.CHANGE_CODE = 3</Property>
         <Property Name="Reject">0</Property>
         <Property Name="ErrorPin">0</Property>
         <Property Name="RowLimit">0</Property>
         <Property Name="Partner">V0S6|V0S6P1</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">changes.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">changes.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
      <Record Identifier="V0S8P3" Type="TrxOutput" Readonly="0">
         <Property Name="Name">opened</Property>
         <Property Name="Constraint">changes.CHANGE_CODE = 1 Or changes.CHANGE_CODE = 3</Property>
         <Property Name="Reject">0</Property>
         <Property Name="ErrorPin">0</Property>
         <Property Name="RowLimit">0</Property>
         <Property Name="Partner">V0S4|V0S4P2</Property>
         <Collection Name="Columns" Type="OutputColumn">
            <SubRecord>
               <Property Name="Name">CARRIER_CODE</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">8</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">8</Property>
               <Property Name="Derivation">changes.CARRIER_CODE</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">changes.CARRIER_CODE</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_FROM</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">pRunDate</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">pRunDate</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">VALID_TO</Property>
               <Property Name="SqlType">9</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">&#34;9999-12-31&#34;</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">&#34;9999-12-31&#34;</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">CARRIER_NAME</Property>
               <Property Name="SqlType">12</Property>
               <Property Name="Precision">60</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">60</Property>
               <Property Name="Derivation">changes.CARRIER_NAME</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">changes.CARRIER_NAME</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">RATING</Property>
               <Property Name="SqlType">4</Property>
               <Property Name="Precision">0</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">1</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">0</Property>
               <Property Name="Derivation">changes.RATING</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">changes.RATING</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
            <SubRecord>
               <Property Name="Name">ACTIVE</Property>
               <Property Name="SqlType">1</Property>
               <Property Name="Precision">1</Property>
               <Property Name="Scale">0</Property>
               <Property Name="Nullable">0</Property>
               <Property Name="KeyPosition">0</Property>
               <Property Name="DisplaySize">1</Property>
               <Property Name="Derivation">&#34;Y&#34;</Property>
               <Property Name="Group">0</Property>
               <Property Name="ParsedDerivation">&#34;Y&#34;</Property>
               <Property Name="SortKey">0</Property>
               <Property Name="SortType">0</Property>
               <Property Name="AllowCRLF">0</Property>
               <Property Name="LevelNo">0</Property>
               <Property Name="Occurs">0</Property>
               <Property Name="PadNulls">0</Property>
               <Property Name="SignOption">0</Property>
               <Property Name="ExtendedPrecision">0</Property>
               <Property Name="SCDPurpose">0</Property>
            </SubRecord>
         </Collection>
      </Record>
   </Job>
</DSExport>
